import contextlib
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tomli_w

READER = """
import sys
from pathlib import Path
import numpy as np
import animalcule

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "shared"))
import helper

EARLY = int((HERE / "early.txt").read_text())

@animalcule.metric
def total(clock: animalcule.Clock):
    if not clock.tick:
        return 0
    with open(HERE / "log.txt", "a") as log:
        log.write("no input")
    parts = sum(int(path.read_text()) for path in (HERE / "parts").glob("*.dat"))
    late = int(np.loadtxt(HERE / "tables/late.csv")) + int(Path("in_cwd.txt").read_text())
    import on_the_path
    return helper.VALUE + EARLY + late + parts + on_the_path.VALUE
"""


class Bench:
    """A sweep of the tally world in a folder of its own, driven as from a terminal."""

    def __init__(self, folder, stack):
        self.file, self.output, self.diary = folder / "s.toml", folder / "out", folder / "diary"
        self.mod = folder / "tally.py"
        self.mod.write_text(Path(__file__).with_name("tally.py").read_text())
        self._stack, self._sweep = stack, None

    def write(self, params=None, **keys):
        usual = {"target": "tally", "ticks": 10, "seeds": 3, "plot": []}
        params = {"diary": str(self.diary), **(params or {})}
        self.file.write_text(tomli_w.dumps(usual | keys | {"params": params}))
        return self.file

    def add_mod_with_files(self, monkeypatch):
        """Its metric `total` is 111111, with one digit from each way of using a file."""
        folder = self.file.parent / "project"
        files = {
            "mod/reader.py": READER,
            "shared/helper.py": "VALUE = 1\n",
            "mod/early.txt": "10",
            "mod/tables/late.csv": "100",
            "mod/parts/a.dat": "1000",
            "library/on_the_path.py": "VALUE = 10000\n",
            "in_cwd.txt": "100000",
        }
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        monkeypatch.chdir(folder)
        monkeypatch.syspath_prepend(folder / "library")
        return folder / "mod/reader.py"

    def spawn(self, *words, **options):
        process = self._stack.enter_context(
            subprocess.Popen([sys.executable, "-m", *map(str, words)], text=True, **options)
        )
        self._stack.callback(process.kill)
        return process

    def start(self, *flags, command="sweep"):
        words = ("animalcule", command, self.file, "-o", self.output, "--mod", self.mod, *flags)
        self._sweep = self.spawn(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        return self._sweep

    def attempts(self):
        """The seed and process id of each run that was begun."""
        lines = self.diary.read_text().split("\n")[:-1] if self.diary.exists() else []
        return [tuple(map(int, line.split())) for line in lines]

    def seeds_begun(self):
        return sorted(seed for seed, _ in self.attempts())

    def wait_for(self, condition):
        deadline = time.monotonic() + 90
        while not (found := condition()):
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.02)
        return found

    def worker_on(self, seed):
        self.wait_for(lambda: seed in self.seeds_begun() or self._sweep.poll() is not None)
        assert seed in self.seeds_begun(), self._sweep.communicate()
        return dict(self.attempts())[seed]

    def release(self):
        Path(f"{self.diary}.go").touch()


@pytest.fixture
def bench(tmp_path):
    with contextlib.ExitStack() as stack:
        yield Bench(tmp_path, stack)
