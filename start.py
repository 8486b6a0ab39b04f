#!/usr/bin/env python3
"""Sets Animalcule up in `.venv`, and starts it.

python3 start.py              open the game
python3 start.py ARGUMENTS    as `animalcule ARGUMENTS`
python3 start.py test [...]   run the tests; further arguments go to pytest

This file runs on any Python from 3.9. If that one will not do for Animalcule, it finds or fetches
one that will.
"""

import contextlib
import ctypes.util
import glob
import hashlib
import itertools
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = ENVIRONMENT / "installed.txt"

# The versions of Python, and the processors, for which every dependency has a wheel.
VERSIONS = ("3.11", "3.12", "3.13", "3.14")
FETCHED_VERSION = "3.13"
PROCESSORS = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
PROBE = """
import json, sys, sysconfig
usual = sys.implementation.name == "cpython" and sys.maxsize > 2**32
usual = usual and not sysconfig.get_config_var("Py_GIL_DISABLED")
facts = {"version": "%d.%d" % sys.version_info[:2], "platform": sysconfig.get_platform()}
print(json.dumps(dict(facts, usual=usual, packages=sysconfig.get_path("purelib"))))
"""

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


def succeeds(*command):
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def processor():
    if "ARM64" in platform.version():  # an Intel build of Python on Apple silicon says x86_64
        return "aarch64"
    return PROCESSORS.get(platform.machine().lower())


def what_this_machine_lacks():
    """What no download can mend, or None."""

    def numbers(version):
        return [int(number) for number in re.findall(r"\d+", version)]

    if not processor():
        return f"a 64-bit x86 or ARM processor, and this is {platform.machine()}"
    if sys.platform == "darwin":
        if processor() != "aarch64":
            return "a Mac with Apple silicon, and this one has an Intel processor"
        return "macOS 14 or later" if numbers(platform.release()) < [23] else None  # Darwin's
    if sys.platform == "win32":
        return "Windows 10 or later" if numbers(platform.version()) < [10] else None
    if sys.platform != "linux":
        return f"Linux, macOS or Windows, and this is {platform.system()}"
    if platform.architecture()[0] != "64bit":
        return "a 64-bit Linux"
    library, version = platform.libc_ver()
    if library != "glibc" or numbers(version) < [2, 28]:
        return "a Linux with glibc 2.28 or later, such as Debian 10 or Ubuntu 20.04"
    return None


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


def suits(facts):
    if sys.platform == "darwin" and facts["platform"].endswith("x86_64"):
        return False
    lacks_numba = (facts["platform"], facts["version"]) == ("win-arm64", "3.11")
    return facts["usual"] and facts["version"] in VERSIONS and not lacks_numba


def lacks_pymunk(facts):
    return facts["version"] == "3.14" or facts["platform"] in ("linux-aarch64", "win-arm64")


def examine(python):
    """The facts of an interpreter, or None unless it runs and suits."""
    try:
        facts = json.loads(subprocess.run([python, "-I", "-c", PROBE], capture_output=True).stdout)
    except (OSError, ValueError):
        return None
    return facts if suits(facts) else None


def has_pip(python):
    return succeeds(python, "-m", "pip", "--version")


def pip_install(python, *arguments):
    quiet = "-Wignore::UserWarning"  # pip passes on setuptools' advice to authors
    command = [python, quiet, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*command, *arguments], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The installation failed; pip's message is above. Run this again to retry.")


def find_uv(base, scratch):
    """The user's own, or else one that lasts only as long as `scratch`."""
    if shutil.which("uv"):
        return shutil.which("uv")
    python = base
    if not has_pip(python):
        python = scratch / PYTHON.relative_to(ENVIRONMENT)
        if not succeeds(base, "-m", "venv", scratch):
            sys.exit("This Python cannot install anything. Try: sudo apt-get install python3-venv")
    pip_install(python, "--only-binary=:all:", "--target", scratch / "uv", "uv")
    return next(path for path in scratch.glob("uv/*/uv*") if path.name in ("uv", "uv.exe"))


def make_environment():
    """Only where there is no `.venv`, so whatever a failure leaves there is ours to delete."""
    base = getattr(sys, "_base_executable", sys.executable)
    others = (shutil.which(f"python{version}") for version in reversed(VERSIONS))
    suitable = next(filter(examine, filter(None, itertools.chain([base], others))), None)
    if suitable and succeeds(suitable, "-m", "venv", ENVIRONMENT):
        return
    shutil.rmtree(ENVIRONMENT, ignore_errors=True)
    if not suitable:
        say(f"This Python will not do, so uv will find or fetch Python {FETCHED_VERSION}.")
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    wanted = suitable or f"cpython-{FETCHED_VERSION}-{system}-{processor()}"
    with tempfile.TemporaryDirectory() as scratch:
        uv = [find_uv(base, Path(scratch)), "venv", "--no-project", "--seed", "--python", wanted]
        if subprocess.run([*uv, ENVIRONMENT], stdout=sys.stderr).returncode:
            shutil.rmtree(ENVIRONMENT, ignore_errors=True)
            sys.exit(f"uv failed. Install Python {FETCHED_VERSION}, and run this again with it.")


def set_environment_aside():
    """It is never deleted, since the user may have made it or put things in it."""
    names = (ROOT / f".venv-old-{number}" for number in itertools.count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    try:
        ENVIRONMENT.rename(aside)
    except OSError as error:
        sys.exit(f"{ENVIRONMENT} no longer works, and cannot be moved aside: {error.strerror}.")
    say(f".venv no longer works. It is now {aside.name}, which you may delete.")


def installed(facts):
    """For each distribution, whether the packages that it brought are still there."""
    folder, found = Path(facts["packages"]), {}
    for record in folder.glob("*.dist-info/RECORD"):
        files = re.findall(rb"(?m)^(\w+/__init__\.py),", record.read_bytes())
        name = record.parent.name.partition("-")[0].lower()
        found[name] = all((folder / file.decode()).exists() for file in files)
    return found


def install_python_packages(testing):
    """Again only when the recipe, the folder or the Python has changed, or a package has gone."""
    recipe = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    facts = examine(PYTHON)
    found = installed(facts) if facts else {}
    try:
        stamp = STAMP.read_text(encoding="ascii").split()
    except (OSError, ValueError):
        stamp = []
    expected = set(stamp[3:])
    current = facts and stamp[:2] == [recipe, facts["version"]] and all(map(found.get, expected))
    if current and ("dev" in stamp[2:3] or not testing):
        return

    # After an upgrade, a link may lead to a Python that works but has no packages here.
    usable = facts and os.path.isdir(facts["packages"])
    if usable and not has_pip(PYTHON):
        usable = succeeds(PYTHON, "-m", "ensurepip") and has_pip(PYTHON)
    if not usable:
        if os.path.lexists(ENVIRONMENT):
            set_environment_aside()
        make_environment()
        facts, found = examine(PYTHON), {}
        if not facts:
            sys.exit(f"The Python in {ENVIRONMENT} will not do. Run this with {FETCHED_VERSION}.")

    say("Installing Animalcule into .venv. This happens once, and takes a few minutes.")
    testing = testing or "dev" in stamp[2:3]
    arguments = ["-e", ".[dev]" if testing else "."]
    if lacks_pymunk(facts):
        arguments.append("./no-pymunk")
    if not all(found.get(name, True) for name in expected):  # pip takes a damaged one for whole
        arguments.append("--force-reinstall")
    pip_install(PYTHON, "--prefer-binary", *arguments)
    whole = [name for name, is_whole in installed(facts).items() if is_whole]
    STAMP.write_text("\n".join([recipe, facts["version"], "dev" if testing else "game", *whole]))


def hand_over(arguments):
    command = [str(PYTHON), "-P", "-m", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the child's to handle
    sys.exit(subprocess.call(command))


def main(arguments):
    lack = what_this_machine_lacks()
    if lack:
        sys.exit(f"Animalcule needs {lack}.")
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
