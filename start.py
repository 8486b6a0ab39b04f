#!/usr/bin/env python3
"""Sets Animalcule up in `.venv`, and starts it.

python3 start.py              open the game
python3 start.py ARGUMENTS    as `animalcule ARGUMENTS`
python3 start.py test [...]   run the tests; further arguments go to pytest
"""

import contextlib
import ctypes.util
import glob
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = ENVIRONMENT / "installed.txt"

# Debian's and Ubuntu's package for each library or program.
LIBRARIES = {
    "GL": "libgl1",
    "EGL": "libegl1",
    "GLU": "libglu1-mesa",
    "fontconfig": "libfontconfig1",
}
TEST_PROGRAMS = {"Xvfb": "xvfb", "xdotool": "xdotool"}
COMMANDS_THAT_DRAW = ("play", "record", "test")


def say(message):
    print(message, file=sys.stderr, flush=True)


def missing_packages(testing):
    missing = [package for name, package in LIBRARIES.items() if not ctypes.util.find_library(name)]
    if not glob.glob("/usr/lib*/dri") + glob.glob("/usr/lib/*/dri"):
        missing.append("libgl1-mesa-dri")
    if testing:
        missing += [package for name, package in TEST_PROGRAMS.items() if not shutil.which(name)]
    return missing


def install_system_packages(testing):
    """Only as root or in CI. Anyone else is shown the line, and decides."""
    missing = missing_packages(testing)
    if not missing:
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    is_root = os.geteuid() == 0
    if shutil.which("apt-get") and (is_root or os.environ.get("CI")):
        say(f"Installing {', '.join(missing)}.")
        prefix = ([] if is_root else ["sudo", "-n"]) + ["env", "DEBIAN_FRONTEND=noninteractive"]
        subprocess.run([*prefix, "apt-get", "update", "-qq"], stdout=sys.stderr)
        if subprocess.run([*prefix, *install, "-qq"], stdout=sys.stderr).returncode == 0:
            return
    lost = "The tests that draw will be SKIPPED" if testing else "Drawing may not work"
    say(f"{lost} until you run this, or its equivalent:\n\n    sudo {' '.join(install)}\n")


def has_pip():
    probe = [PYTHON, "-m", "pip", "--version"]
    return PYTHON.exists() and subprocess.run(probe, capture_output=True).returncode == 0


def install_python_packages(testing):
    """Again only when the recipe has changed or the folder has moved."""
    recipe = (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    fingerprint = hashlib.sha256(recipe).hexdigest()
    installed = STAMP.read_text() if STAMP.exists() and PYTHON.exists() else ""
    wanted = fingerprint + (" dev" if testing else "")
    if installed.startswith(wanted):
        return
    say("Installing Animalcule into .venv. This happens once, and takes a few minutes.")
    if not has_pip():
        try:
            venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        except (subprocess.CalledProcessError, SystemExit):
            sys.exit("This Python cannot make environments. Try: sudo apt-get install python3-venv")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    project = ".[dev]" if testing else "."
    if subprocess.run([*pip, "-e", project], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The installation failed; pip's message is above. Run this again to retry.")
    STAMP.write_text(wanted)


def hand_over(arguments):
    command = [str(PYTHON), "-P", "-m", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the child's to handle
    sys.exit(subprocess.call(command))


def main(arguments):
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit(f"Animalcule needs Python 3.11, 3.12 or 3.13; this is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    if sys.platform == "linux" and (not arguments or arguments[0] in COMMANDS_THAT_DRAW):
        install_system_packages(testing)
    install_python_packages(testing)
    if testing:
        os.chdir(ROOT)
        hand_over(
            ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *arguments[1:]]
        )
    hand_over(["animalcule", *arguments])


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main(sys.argv[1:])
    sys.exit(130)
