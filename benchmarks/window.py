"""Waiting and frame rates in the real window, under Xvfb at 1280 by 720.

    python benchmarks/window.py [WORLD ...]
    python benchmarks/window.py --flat-out [--seconds S] [--repeats N] [WORLD ...]
    python benchmarks/window.py --cold [--against COMMIT] [--repeats N] [WORLD ...]

With --flat-out each default preset plays at full speed, with its charts and chronicle open. The
same ticks are then stepped without a window, on as many threads, and must give the same hash.

With --cold the kernel cache starts empty, and only the start is timed: from the command to the
first frame that shows a tick. A commit and the working tree are timed in turn.
"""

import argparse
import compileall
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from compare import ROOT, arrange, check_out

import animalcule
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.folders import cache_folder

sys.path.insert(0, str(ROOT / "tests"))
from window import Window

PLAYED_SECONDS = 8


def start(world, home):
    window = Window(home, "play", world, "--seed", 1)
    began = time.monotonic()
    window.wait_for("frames > 0")
    shown = time.monotonic() - began
    window.wait_for("game.shown and game.shown.frame.tick > 0")
    return window, shown, time.monotonic() - began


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


def play(world):
    with tempfile.TemporaryDirectory() as home:
        window, shown, running = start(world, home)
        with window:
            print(f"{world}: window in {shown:.1f} s, running in {running:.1f} s", end="")
            print(f"; {rates(window, PLAYED_SECONDS)}", end="")
            window.key("F2")
            print(f", with charts open {rates(window, 3)}", end="")
            print(f"; slowest rewind {slowest_rewind(window):.2f} s", flush=True)


def pause(window):
    """Seconds from the key until a frame shows that the world has stopped."""
    began = time.monotonic()
    subprocess.run(["xdotool", "key", "p"], env=window.env, check=True)
    window.wait_for("game.session.paused and idle() and game.now.frame.tick == sim.tick")
    return time.monotonic() - began


def flat_out(world, seconds):
    """Ticks a second with the window and without, their ratio, frames a second, and a pause."""
    with tempfile.TemporaryDirectory() as home, Window(home, "play", world, "--seed", 1) as window:
        window.key("F2", "c")
        window.ask("game.shift_speed(99)")
        time.sleep(0.6)  # the window draws every frame for half a second after a key
        now = "__import__('time').perf_counter(), sim.tick, game.frames"
        before, _, after = window.ask(now), time.sleep(seconds), window.ask(now)
        answer = pause(window)
        threads, last, state = window.ask("sim.threads, sim.tick, sim.hash()")
        assert window.ask("list(game.open_panels)") == ["charts", "Chronicle"]
        assert not window.problems()
    elapsed, ticks, frames = (end - start for start, end in zip(before, after, strict=True))
    sim = animalcule.load(world, seed=1, threads=threads)
    sim.step(before[1])
    began = time.perf_counter()
    sim.step(ticks)
    alone = time.perf_counter() - began
    sim.step(last - sim.tick)
    assert sim.hash() == state
    return ticks / elapsed, ticks / alone, alone / elapsed, frames / elapsed, answer


def flat_outs(worlds, seconds, repeats):
    os.environ["ANIMALCULE_NO_WARMING"] = "1"  # it would take the time that is being measured
    print(f"{'ticks/s':<10}{'window':>9}{'none':>9}{'ratio':>7}{'frames/s':>10}{'to pause':>10}")
    for world in worlds:
        animalcule.load(world, seed=1).step(300)  # fills the cache
        trials = [flat_out(world, seconds) for _ in range(repeats)]
        medians = map(statistics.median, zip(*trials, strict=True))
        print("{:<10}{:9,.0f}{:9,.0f}{:7.2f}{:10.1f}{:8.2f} s".format(world, *medians), flush=True)


def cold_start(world, source):
    """Seconds to the window and to running, and of CPU in the game and in its workers."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(ANIMALCULE_CACHE=str(Path(home, "cache")), PYTHONPATH=str(source))
        window, shown, running = start(world, home)
        with contextlib.ExitStack() as stack:
            stack.push(window)  # only to close it: an older game may not answer what entering asks
            game, workers = psutil.Process(window.game.pid), 0
            for worker in game.children():
                with contextlib.suppress(psutil.NoSuchProcess):
                    workers += sum(worker.cpu_times()[:2])
            times = game.cpu_times()
    return shown, running, sum(times[:2]), workers + sum(times[2:4])


def cold_starts(worlds, commit, repeats):
    with tempfile.TemporaryDirectory() as scratch:
        trees = {commit: check_out(commit, Path(scratch, "commit"))} if commit else {}
        sides = {}
        for number, (name, tree) in enumerate((trees | {"now": ROOT}).items()):
            sides[name] = Path(scratch, str(number))
            compileall.compile_dir(arrange(tree, sides[name]), quiet=1)  # as pip does
        print(f"{'seconds':<24}  window running  game's CPU  workers'  ratio")
        for world in worlds:
            trials = [[cold_start(world, side) for side in sides.values()] for _ in range(repeats)]
            medians = [
                [statistics.median(values) for values in zip(*side, strict=True)]
                for side in zip(*trials, strict=True)
            ]
            for name, (shown, running, own, workers) in zip(sides, medians, strict=True):
                figures = f"{shown:8.1f}{running:8.1f}{own:12.1f}{workers:10.1f}"
                print(
                    f"{world:<12}{name:<12.12}{figures}{running / medians[0][1]:7.2f}", flush=True
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("worlds", nargs="*", default=list(Catalogue()))
    parser.add_argument("--flat-out", action="store_true")
    parser.add_argument("--seconds", type=float, default=PLAYED_SECONDS, help="of --flat-out")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--against", metavar="COMMIT")
    parser.add_argument("--repeats", type=int, default=1, help="medians are shown")
    options = parser.parse_args()
    os.environ["ANIMALCULE_CACHE"] = str(cache_folder())
    if options.flat_out:
        flat_outs(options.worlds, options.seconds, options.repeats)
    elif options.cold or options.against:
        cold_starts(options.worlds, options.against, options.repeats)
    else:
        began = time.monotonic()
        command = [sys.executable, "-m", "animalcule", "--help"]
        subprocess.run(command, check=True, capture_output=True)
        print(f"--help: {time.monotonic() - began:.2f} s")
        for world in options.worlds:
            play(world)
