"""Waiting and frame rates in the real window, under Xvfb at 1280 by 720.

python benchmarks/window.py [--cold] [WORLD ...]

With --cold the kernel cache starts empty, and only the start is timed.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.folders import cache_folder

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from window import Window

PLAYED_SECONDS = 8


def start(world, home):
    window = Window(home, "play", world, "--seed", 1)
    began = time.monotonic()
    window.wait_for("frames > 0")
    shown = time.monotonic() - began
    window.wait_for("game.shown and sim.tick > 0")
    print(f"{world}: window in {shown:.1f} s, running in {time.monotonic() - began:.1f} s", end="")
    return window


def rates(window, seconds):
    began, before = time.monotonic(), window.ask("frames, sim.tick")
    time.sleep(seconds)
    after, elapsed = window.ask("frames, sim.tick"), time.monotonic() - began
    frames, ticks = ((now - then) / elapsed for now, then in zip(after, before, strict=True))
    return f"{frames:.0f} frames/s at {ticks:.0f} ticks/s"


def slowest_rewind(window):
    window.key("p")
    last, slowest = window.ask("sim.tick"), 0
    for tick in range(last - 1, 0, -max(last // 8, 1)):
        began = time.monotonic()
        window.ask(f"game.scrub({tick})")
        window.wait_for(f"game.now.frame.tick == {tick}")
        slowest = max(slowest, time.monotonic() - began)
    return slowest


if __name__ == "__main__":
    began = time.monotonic()
    subprocess.run([sys.executable, "-m", "animalcule", "--help"], check=True, capture_output=True)
    print(f"--help: {time.monotonic() - began:.2f} s")
    cold, warm_cache = "--cold" in sys.argv, cache_folder()
    for world in [name for name in sys.argv[1:] if name != "--cold"] or Catalogue():
        with tempfile.TemporaryDirectory() as home:
            os.environ["ANIMALCULE_CACHE"] = str(Path(home, "cache") if cold else warm_cache)
            with start(world, home) as window:
                if not cold:
                    print(f"; {rates(window, PLAYED_SECONDS)}", end="")
                    window.key("F2")
                    print(f", with charts open {rates(window, 3)}", end="")
                    print(f"; slowest rewind {slowest_rewind(window):.2f} s", end="")
            print(flush=True)
