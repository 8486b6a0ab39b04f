"""Runs the manual's commands that the tests only parse, in a clone of the last commit. Not Windows.

    python experiments/manual.py [TEXT ...] [--seconds 3]

With a TEXT, it runs only the commands that contain it. Most would take minutes, so two things
shorten them. In a script that measures a world, `sim.step` takes two ticks and only counts the
rest, so that the script may reach its report, whose figures then mean nothing. And a command that
has run for some seconds of CPU since its first step, with no error, is stopped. `SMALLER` lists the
other changes, such as that pip only resolves what it would install.

Where nothing has had time to evolve, a script may fail for want of data. That is shown as
"no data", with the error, for you to judge.
"""

import argparse
import contextlib
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

import animalcule
from animalcule.engine.folders import cache_folder

ROOT = Path(__file__).resolve().parent.parent
sys.path[:1] = [str(ROOT / "tests"), str(ROOT / "benchmarks")]  # this file would hide manual/
from compare import arrange  # noqa: E402
from manual.pages import PAGES, commands, filled_in  # noqa: E402
from manual.reader import parser_of, save_files  # noqa: E402

NOT_RUN = {
    r"\.ci/run$|python3 start\.py test$": "it is CI itself",
    r"uv |.*/installs\.py": "it needs uv, and downloads every dependency",
    r".*/wine\.py": "it needs Wine",
    r".* --arm ": "it needs qemu and an ARM Python",
    r".*/mesa_race\.py": "it needs Mesa",
    r".*/manual\.py": "it is this",
}
SMALLER = {
    r"^pip install": "python -m pip install --dry-run",
    r"^python3 start\.py test": "python -m pytest",
    r"^animalcule bench$": "animalcule bench --ticks 5 --threads 1",
    r"^(?=python experiments/smoke)": "xvfb-run --auto-servernum ",
    r" path/to/LifeEngine": "",
    r"--nworkers 4": "--nworkers 1",
    r"^dask scheduler": "dask scheduler --port 8786",
}
MEASURING = r"python (experiments/((agents|arena|hive|machines|physarum)/|open_ended)|benchmarks/s)"
NO_DATA = r"StopIteration|(ZeroDivision|Index|Value|statistics\.Statistics)Error|This run has no"
BRIEF_STEP = """

def _step_briefly(self, ticks=1, step=Simulation.step):
    import os
    taken = min(ticks, 2) if os.environ["SKIP_TICKS"] else ticks
    step(self, taken)
    self.tick += ticks - taken
    open(os.environ["HAS_STEPPED"], "w").close()

Simulation.step = _step_briefly
"""


class Scratch:
    """A clone, and a package made from it, so that no script writes to the checkout."""

    def __init__(self, folder, seconds):
        self.clone, self.seconds, self.servers = folder / "clone", seconds, []
        self.log, self.stepped = folder / "log", folder / "stepped"
        subprocess.run(["git", "clone", "--quiet", ROOT, self.clone], check=True)
        installed = arrange(self.clone, folder / "installed").parent
        source = installed / f"{animalcule.Simulation.__module__.replace('.', '/')}.py"
        source.write_text(source.read_text("utf-8") + BRIEF_STEP, "utf-8")
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(installed),
            "ANIMALCULE_HOME": str(folder / "home"),
            "ANIMALCULE_CACHE": str(cache_folder()),
            "HAS_STEPPED": str(self.stepped),
        }
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        with contextlib.chdir(self.clone):
            save_files("docs/lab.md")

    def run(self, line):
        """Returns how it went."""
        line = filled_in(line)
        for pattern, replacement in SMALLER.items():
            line = re.sub(pattern, replacement, line)
        line = re.sub(r"^(animalcule|dask) ", r"python -m \1 ", line)
        line = re.sub(r"(?<=--port )8786|(?<=:)8786", str(self.port), line)
        skips = re.match(MEASURING, line)
        self.stepped.unlink(missing_ok=True)
        with self.log.open("w") as log:
            environment = self.environment | {"SKIP_TICKS": "1" if skips else ""}
            shell = psutil.Popen(
                line, shell=True, cwd=self.clone, env=environment, stdout=log, stderr=log
            )
        if line.startswith("python -m dask"):
            self.servers.append(shell)
            return self._await_server(shell)
        try:
            self._watch(shell, is_capped=not line.startswith("python -m "))
            status, output = shell.poll(), self.log.read_text()
        finally:
            stop(shell)
        if status and skips and re.match(NO_DATA, output.strip().rpartition("\n")[2]):
            return "no data"
        if status or "Traceback" in output:
            return "FAILED"
        return "finished" if status == 0 else "stopped"

    def _watch(self, shell, is_capped):
        """One that never steps in this package, or is still compiling, gets three times as long."""
        limit = 3 * self.seconds
        while shell.poll() is None and not (is_capped and cpu_seconds(shell) > limit):
            if self.stepped.exists():
                limit = min(limit, cpu_seconds(shell) + self.seconds)
            time.sleep(0.5)

    def _await_server(self, shell):
        while not re.search("Scheduler at|Registered to", self.log.read_text()):
            if shell.poll() is not None:
                return "FAILED"
            time.sleep(0.3)
        self.log.unlink()  # it goes on writing
        return "served"


def family(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def cpu_seconds(process):
    total = 0
    for member in family(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


def stop(process):
    members = family(process)
    for end in ("terminate", "kill"):
        for member in members:
            with contextlib.suppress(psutil.NoSuchProcess):
                getattr(member, end)()
        members = psutil.wait_procs(members, timeout=1)[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="*", metavar="TEXT", default=[""])
    parser.add_argument("--seconds", type=float, default=3)
    options = parser.parse_args()
    lines = dict.fromkeys(line for page in PAGES for line in commands(page))
    counts = Counter({"run by the tests": sum(not parser_of(line) for line in lines)})
    with tempfile.TemporaryDirectory() as folder:
        scratch = Scratch(Path(folder), options.seconds)
        try:
            for line in filter(parser_of, lines):
                if any(text in line for text in options.texts):
                    why = "".join(why for form, why in NOT_RUN.items() if re.match(form, line))
                    counts[result := "not run" if why else scratch.run(line)] += 1
                    print(f"{result:9}{line}{f' ({why})' * bool(why)}", flush=True)
                    if result in ("FAILED", "no data"):
                        print(*scratch.log.read_text().splitlines()[-6:], sep="\n", flush=True)
        finally:
            for server in reversed(scratch.servers):
                stop(server)
    print(f"Of {len(lines)} commands:", ", ".join(f"{n} {how}" for how, n in counts.items()))
    return int("FAILED" in counts)


if __name__ == "__main__":
    sys.exit(main())
