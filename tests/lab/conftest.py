import contextlib
import subprocess
import sys
import time
from pathlib import Path

import pytest
import tomli_w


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

    def spawn(self, *words, **options):
        process = self._stack.enter_context(
            subprocess.Popen([sys.executable, "-m", *map(str, words)], text=True, **options)
        )
        self._stack.callback(process.kill)
        return process

    def start(self, *flags):
        words = ("animalcule", "sweep", self.file, "-o", self.output, "--mod", self.mod, *flags)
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
