"""Runs smoke.py on the Windows build, under Wine, on a 1080p screen at 150%.

    python experiments/wine.py FOLDER [smoke.py's arguments]

It needs Linux on x86, with wine, xvfb-run, micromamba, uv, and binutils. FOLDER keeps the Windows
Python, its packages and its kernels for the next run, and what each run made.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = "3.12"
parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
parser.add_argument("folder", type=Path)
parser.add_argument("for_smoke", nargs=argparse.REMAINDER)
OPTIONS = parser.parse_args()
FOLDER = OPTIONS.folder.resolve()
PYTHON, PREFIX = FOLDER / "python", FOLDER / "prefix"
PACKAGES = PYTHON / "Lib/site-packages"
SCREEN = "xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24"


def windows(path):
    return "Z:" + str(path).replace("/", "\\")


ENVIRONMENT = os.environ | {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
    "WINEPATH": f"{windows(PYTHON)};{windows(PYTHON / 'Library/bin')}",
    "ANIMALCULE_CACHE": windows(FOLDER / "cache"),
    "CONDA_OVERRIDE_WIN": "10",
    "LC_ALL": "C.UTF-8",
}


def run(*command):
    subprocess.run(command, env=ENVIRONMENT, cwd=FOLDER, check=True)


def install():
    if not PYTHON.exists():
        source = "--channel=conda-forge", "--platform=win-64", f"python={VERSION}"
        run("micromamba", "create", "--yes", "--quiet", "--prefix", PYTHON, *source)
    platform = "--python-platform=x86_64-pc-windows-msvc", f"--python-version={VERSION}"
    place = f"--target={PACKAGES}", f"--python={sys.executable}", "--link-mode=copy"
    run("uv", "pip", "install", "-q", *platform, *place, "--reinstall-package=animalcule", ROOT)


def make_up_for_wine():
    """Wine 8 lacks the WMI that Python asks, one entry of XInput, and Rust's source of chance."""
    (PYTHON / "DLLs/_wmi.pyd").unlink(missing_ok=True)
    xinput = PACKAGES / "pyglet/input/win32/xinput.py"
    xinput.write_bytes(xinput.read_bytes().replace(b"lib[108]", b"lib.XInputGetCapabilities"))
    (FOLDER / "forward.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    run("as", "-o", "empty.o", os.devnull)
    run("objcopy", "-O", "pe-x86-64", "empty.o")
    library = PYTHON / "bcryptprimitives.dll"
    run("ld", "-m", "i386pep", "--dll", "-e", "0", "-o", library, "empty.o", "forward.def")
    if not PREFIX.exists():
        scaling = r"HKCU\Control Panel\Desktop", "/v", "LogPixels", "/t", "REG_DWORD", "/d", "144"
        under_wine("winecfg", "-v", "win10")
        under_wine("reg", "add", *scaling, "/f")


def under_wine(*command):
    """Wine's server must end while its screen is still there."""
    script = 'wine "$@" </dev/null; status=$?; wineserver --wait; exit $status'
    run(*SCREEN, "sh", "-c", script, "sh", *command)


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    install()
    make_up_for_wine()
    smoke = windows(ROOT / "experiments/smoke.py"), "--keep", windows(FOLDER), *OPTIONS.for_smoke
    try:
        under_wine(PYTHON / "python.exe", *smoke)
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
