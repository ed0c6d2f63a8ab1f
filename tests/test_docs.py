"""The examples of the README and of the first pages run as they are written."""

import re
import shlex
import subprocess
import sys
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
AWE = [sys.executable, "-c", "from awe.cli.app import main; main()"]
EXAMPLE = re.compile(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = EXAMPLE.findall((ROOT / page).read_text())
    assert examples
    for file, language, text in examples:
        if file:
            Path(file).write_text(text)
        elif language == "python":
            exec(text, {"__name__": "example"})
        elif language == "sh":
            for line in re.findall(r"^awe (.*)", text, re.MULTILINE):
                command = [*AWE, *shlex.split(line, comments=True)]
                done = subprocess.run(command, capture_output=True, text=True)
                assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link
