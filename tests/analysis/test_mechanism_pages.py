"""The examples in the manual's pages on mechanisms run."""

import re
from pathlib import Path

import pytest

import awe

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    ("page", "files"),
    [
        ("mechanisms", ["four_bar", "foucault"]),
        ("flexible-parts", ["tubes", "blade"]),
        ("integrators", ["swing"]),
    ],
)
def test_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (DOCS / f"{page}.md").read_text()
    for name, example in zip(files, re.findall(r"```yaml\n(.*?)```", text, re.S), strict=True):
        Path(f"{name}.yaml").write_text(example)
        assert awe.simulate(awe.load(f"{name}.yaml"), 1).status == "ok"
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), {"awe": awe})
