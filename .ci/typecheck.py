"""Run strict mypy on the source, through links that arrange the folders as the wheel does."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

with tempfile.TemporaryDirectory() as scratch:
    package = Path(scratch, "animalcule")
    package.mkdir()
    folders = [ROOT / name for name in ("engine", "systems", "worlds", "presets", "assets")]
    for source in (*(ROOT / "api").glob("*.*"), *folders):
        (package / source.name).symlink_to(source)
    options = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache"]
    command = [
        sys.executable,
        "-m",
        "mypy",
        *options,
        "-p",
        sys.argv[-1] if sys.argv[1:] else "animalcule",
    ]
    sys.exit(subprocess.run(command, cwd=scratch, check=False).returncode)
