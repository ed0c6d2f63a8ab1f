"""The examples of the README and of the first pages run as they are written."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [
    "README.md",
    "docs/getting-started.md",
    "docs/simulation.md",
    "docs/laws.md",
    "docs/plugins.md",
    "docs/power.md",
    "docs/power-tutorial.md",
    "docs/trim.md",
]


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, run_examples):
    run_examples(page)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link
