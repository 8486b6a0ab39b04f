"""Compares the working tree with a commit: every preset's state, and each world's speed and memory.

    python benchmarks/compare.py d1a0de0
    python benchmarks/compare.py HEAD --only hive --repeats 9 --threads 1

Both run in this Python, each in a process of its own, and are timed in turn. Peak memory is what
`animalcule bench` then reports. The exit status is 1 if a preset's hash differs.
"""

import argparse
import contextlib
import io
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("assets", "engine", "presets", "systems", "worlds")


def serve():
    """Answers a line of JSON with another, using only names that every release has."""
    import animalcule  # noqa: PLC0415 - the parent imports neither side

    for line in sys.stdin:
        target, ticks, threads, folder = json.loads(line)
        sim = animalcule.load(target, seed=1, threads=threads)
        sim.compile()
        began = time.perf_counter()
        sim.step(ticks)
        answer = {"seconds": time.perf_counter() - began, "hash": sim.hash()}
        if folder:
            sim.save(save := Path(folder, "state.world"))
            with zipfile.ZipFile(save) as archive:
                arrays = (member for member in archive.infolist() if member.filename[-4:] == ".npy")
                answer["arrays"] = {member.filename[:-4]: member.CRC for member in arrays}
        print(json.dumps(answer), flush=True)


def check_out(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(2)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def arrange(source, folder):
    """A copy of the source as the wheel has it, for `folder` to be put on the import path."""
    package = shutil.copytree(source / "api", folder / "animalcule")
    for name in FOLDERS:
        shutil.copytree(source / name, package / name)
    return package


class Side:
    def __init__(self, source, folder):
        package = arrange(source, folder)
        self.folder, paths = folder, package.glob("presets/*/*.toml")
        self.presets = {f"{path.parent.name}/{path.stem}": path for path in sorted(paths)}
        self.env = os.environ | {"PYTHONPATH": str(folder)}
        self.process = subprocess.Popen(
            [sys.executable, "-P", __file__, "--serve"],
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, target, ticks, threads, arrays=False):
        job = [target, ticks, threads, arrays and str(self.folder)]
        print(json.dumps(job), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or sys.exit(f"{target} failed."))

    def peak_megabytes(self, target, threads):
        """In a fresh process. Call it once the kernels are cached: compiling takes far more."""
        line = [sys.executable, "-P", "-m", "animalcule", "bench", target, "--json"]
        line += ["--threads", str(threads)] if threads else []
        runs = json.loads(subprocess.check_output(line, env=self.env))["runs"]
        return runs[-1]["peak_megabytes"] or math.nan  # Windows does not tell

    def close(self):
        self.process.communicate()


def difference(old, new):
    """A hash also changes when state is only added, so say which arrays differ."""
    if old["hash"] == new["hash"]:
        return ""
    before, after = old["arrays"], new["arrays"]
    changed = [name for name in before if after.get(name, before[name]) != before[name]]
    if changed:
        return f"DIFFERS in {len(changed)} of {len(before)} arrays, such as {changed[0]}"
    others = ", ".join(sorted(before.keys() ^ after.keys())) or "the parameters or the like"
    return f"another hash, but every shared array is the same. New or gone: {others}"


def compare_states(old, new, targets, options):
    differing = 0
    for target in targets:
        if target not in old.presets or target not in new.presets:
            print(f"{target:<30} only {'here' if target in new.presets else 'there'}")
            continue
        found = difference(
            *(s.run(target, options.ticks, options.threads, True) for s in (old, new))
        )
        differing += bool(found)
        print(f"{target:<30} {found or 'the same'}", flush=True)
    return differing


def compare_speeds(old, new, targets, options):
    sides = f"{options.commit[:12]:>13}{'now':>10}"
    print(f"\n{'ticks/s':<16}{sides}{'ratio':>8}   each pair's ratio   peak MB{sides}")
    for target in (t for t in targets if t.endswith("/bench") and t in old.presets):
        ticks = tomllib.loads(old.presets[target].read_text("utf-8"))["bench"]["ticks"]
        rates = {old: [], new: []}
        for side in rates:
            side.run(target, min(ticks, 120), options.threads)  # kernels load on first use
        for repeat in range(options.repeats):
            for side in (old, new) if repeat % 2 else (new, old):
                rates[side].append(ticks / side.run(target, ticks, options.threads)["seconds"])
        before, after = map(statistics.median, rates.values())
        pairs = [now / then for then, now in zip(*rates.values(), strict=True)]
        spread = f"{min(pairs):.2f} to {max(pairs):.2f}"
        speeds = f"{before:>13,.1f}{after:>10,.1f}{after / before:>8.2f}   {spread:<27}"
        then, now = (side.peak_megabytes(target, options.threads) for side in rates)
        print(f"{target:<16}{speeds}{then:>13,.0f}{now:>10,.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("commit")
    parser.add_argument("--only", default="", help="presets whose WORLD/NAME holds this text")
    parser.add_argument(
        "--ticks", type=int, default=200, help="before hashing; 0 leaves hashes out"
    )
    parser.add_argument("--repeats", type=int, default=5, help="of each timing; 0 leaves speed out")
    parser.add_argument("--threads", type=int, help="the default is every core")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        commit = check_out(options.commit, scratch / "commit")
        old, new = (
            stack.enter_context(contextlib.closing(Side(source, scratch / name)))
            for source, name in ((commit, "old"), (ROOT, "new"))
        )
        targets = [target for target in old.presets | new.presets if options.only in target]
        if not targets:
            parser.error(f"no preset's name holds {options.only!r}")
        differing = options.ticks and compare_states(old, new, targets, options)
        if options.repeats:
            compare_speeds(old, new, targets, options)
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(serve() if sys.argv[1:] == ["--serve"] else main())
