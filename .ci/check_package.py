"""Run import-linter and mypy on a copy of the source, arranged as the wheel arranges it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / "pyproject.toml"
LINT_IMPORTS = "from importlinter.cli import lint_imports_command as main; main()"

with tempfile.TemporaryDirectory() as scratch:
    package = shutil.copytree(ROOT / "api", Path(scratch, "animalcule"))
    for name in ("engine", "systems", "worlds", "presets", "assets"):
        shutil.copytree(ROOT / name, package / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "examples", Path(scratch, "examples"))
    packages = ["--package=animalcule", "--package=examples"]
    checks = (
        ["-c", LINT_IMPORTS, CONFIG, "--no-cache", "--no-logo"],
        ["-m", "mypy", "--config-file", CONFIG, "--cache-dir", ROOT / ".mypy_cache", *packages],
    )
    sys.exit(max(subprocess.call([sys.executable, *check], cwd=scratch) for check in checks))
