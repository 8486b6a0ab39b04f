"""Installs the last commit in each way that the manual offers, and films a world with each.

    python experiments/installs.py [WAY...] [--python PYTHON]

All of it happens outside the checkout, with real downloads. It needs git and uv.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
import start  # noqa: E402

PROGRAMS = "Scripts" if os.name == "nt" else "bin"
URL = f"git+{ROOT.as_uri()}"


def run(*command, **environment):
    subprocess.run(command, check=True, env=os.environ | environment, stdout=subprocess.DEVNULL)


def clone(folder):
    run("git", "clone", "--quiet", ROOT, folder / "clone")
    return folder / "clone"


def wheels(folder, python):
    source = clone(folder)
    for project in (source, source / "no-pymunk")[: 1 + lacks_pymunk(python)]:
        run("uv", "build", "-q", "--wheel", "--python", python, "--out-dir", folder, project)
    return sorted(folder.glob("*.whl"))


def lacks_pymunk(python):
    return start.lacks_pymunk(start.examine(python))


def by_pip(folder, python, *wanted):
    run(python, "-m", "venv", folder / "env")
    programs = folder / "env" / PROGRAMS
    run(programs / "python", "-m", "pip", "install", "--quiet", *wanted)
    run(programs / "python", "-m", "pip", "check")
    return [programs / "animalcule"]


def by_uv_tool(folder, python, wanted, *others):
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "programs")}
    extras = (f"--with={other}" for other in others)
    run("uv", "tool", "install", "--quiet", "--python", python, wanted, *extras, **places)
    return [folder / "programs/animalcule"]


WAYS = {
    "start": lambda folder, python: [python, clone(folder) / "start.py"],
    "pip-wheel": lambda folder, python: by_pip(folder, python, *wheels(folder, python)),
    "pip-git": lambda folder, python: by_pip(
        folder, python, URL, *[f"{URL}#subdirectory=no-pymunk"] * lacks_pymunk(python)
    ),
    "uv-wheel": lambda folder, python: by_uv_tool(folder, python, *wheels(folder, python)),
    "uv-git": lambda folder, python: by_uv_tool(folder, python, URL),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ways", nargs="*", default=list(WAYS), help=", ".join(WAYS))
    parser.add_argument("--python", default=sys.executable, type=os.path.abspath)
    options = parser.parse_args()
    for way in options.ways:
        with tempfile.TemporaryDirectory(prefix="install ", ignore_cleanup_errors=True) as name:
            os.chdir(folder := Path(name).resolve())
            animalcule = WAYS[way](folder, options.python)
            filming = "record", "physarum", "-o", "film.mp4", "--seconds=0.5", "--size=320x180"
            run(*animalcule, *filming, ANIMALCULE_HOME=str(folder / "home"))
            assert Path("film.mp4").stat().st_size > 5000
            os.chdir(ROOT)
        print(f"{way}: it installs, and films a world.", flush=True)


if __name__ == "__main__":
    main()
