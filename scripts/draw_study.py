"""Run the commands of the study tutorial in output/study, and copy its pictures into the docs."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
AWE = [sys.executable, "-c", "from awe.cli.app import main; main()"]
PICTURES = {"map": "study", "map-designs-side-by-side": "study_designs", "best": "study_history"}

if __name__ == "__main__":
    page, folder = (ROOT / "docs/study-tutorial.md").read_text(), ROOT / "output/study"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "kite.yaml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)[0])
    for line in re.findall(r"^awe (.*)", page.replace("\\\n", " "), re.MULTILINE):
        subprocess.run([*AWE, *shlex.split(line)], cwd=folder, check=True)
    for made, name in PICTURES.items():
        shutil.copy(folder / f"{made}.png", ROOT / f"docs/figures/{name}.png")
