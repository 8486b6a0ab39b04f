"""Plays every preset and example as on several computers, and fails unless all agree.

    python experiments/bits/everywhere.py [NAME ...] [--on haswell] [--arm DIR]

It needs x86 Linux. For ARM it needs `qemu-aarch64-static`, and in DIR a Python of this one's minor
version, with the same numba and numpy and the other packages that stepping imports:

    CONDA_OVERRIDE_GLIBC=2.34 micromamba create -p DIR --platform linux-aarch64 -c conda-forge \\
        python=3.11 sysroot_linux-aarch64=2.34
    pip install --target DIR/lib/python3.11/site-packages --only-binary :all: \\
        --platform manylinux_2_28_aarch64 --platform manylinux_2_27_aarch64 \\
        --platform manylinux2014_aarch64 numba==0.68.1 numpy==2.4.6 scipy ...
"""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ARM_CPU = "neoverse-n1"


def compiling_for(cpu):
    return {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ""}


COMPUTERS = {
    "haswell": compiling_for("haswell") | {"OPENBLAS_CORETYPE": "Haswell"},
    "generic": compiling_for("generic")
    | {
        "NPY_DISABLE_CPU_FEATURES": " ".join(
            np.show_config("dicts")["SIMD Extensions"].get("found", ())
        ),
        "OPENBLAS_CORETYPE": "Nehalem",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA,-AVX512F",  # other routines in libm
    },
}


def lines_of(command, env):
    with subprocess.Popen(command, env=os.environ | env, stdout=subprocess.PIPE, text=True) as job:
        yield from map(str.rstrip, job.stdout)
    if job.returncode:
        sys.exit(f"{command} failed.")


def on_arm(prefix, names):
    sysroot = prefix / "aarch64-conda-linux-gnu/sysroot"
    python = ["qemu-aarch64-static", "-cpu", ARM_CPU, "-L", sysroot, prefix / "bin/python3"]
    asking = "import sys, llvmlite.binding as b; print(b.get_process_triple(), sys.version)"
    triple, version = "\n".join(lines_of([*python, "-c", asking], {})).split(" ", 1)
    compiler = [sys.executable, HERE / "cross_compile.py", triple, ARM_CPU, version]
    subprocess.run([*compiler, *names], check=True)
    with tempfile.TemporaryDirectory() as folder:  # the source, arranged as the wheel is
        (package := Path(folder, "animalcule")).mkdir()
        parts = ("assets", "engine", "examples", "presets", "systems", "worlds")
        for path in (*(ROOT / "api").glob("*.py"), *(ROOT / part for part in parts)):
            (package / path.name).symlink_to(path)
        Path(folder, "animalcule.dist-info").symlink_to(metadata.distribution("animalcule")._path)
        env = compiling_for(ARM_CPU) | {"PYTHONPATH": folder}
        yield from lines_of([*python, HERE / "play.py", *names], env)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--on", nargs="*", choices=COMPUTERS, default=list(COMPUTERS))
    parser.add_argument("--arm", type=Path, metavar="DIR")
    options = parser.parse_args()
    command = [sys.executable, HERE / "play.py", *options.names]
    others = {name: lines_of(command, COMPUTERS[name]) for name in options.on}
    others |= {"ARM": on_arm(options.arm.resolve(), options.names)} if options.arm else {}
    here, faults = list(lines_of(command, {})), 0
    for computer, lines in others.items():
        for expected, line in zip(here, lines, strict=True):
            faults += line != expected
            print(computer, line, "agrees" if line == expected else f"DIFFERS from {expected}")
    return faults


if __name__ == "__main__":
    sys.exit(f"{count} games differ." if (count := main()) else 0)
