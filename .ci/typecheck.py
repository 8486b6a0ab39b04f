"""Run mypy on the source and examples, through links that arrange the folders as the wheel does."""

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
    Path(scratch, "examples").symlink_to(ROOT / "examples")
    options = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache"]
    packages = [f"--package={name}" for name in sys.argv[1:] or ("animalcule", "examples")]
    command = [sys.executable, "-m", "mypy", *options, *packages]
    sys.exit(subprocess.run(command, cwd=scratch, check=False).returncode)
