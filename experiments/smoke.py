"""Tries the installed Animalcule on any system: the five worlds, the window, a film and a sweep.

    python experiments/smoke.py [worlds] [window] [film] [sweep] [--keep FOLDER]

Each world's hash must be the pinned one. It all happens in a folder with an awkward name.
"""

import argparse
import ast
import csv
import ctypes
import json
import os
import platform
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

PINS = Path(__file__).resolve().parent.parent / "tests" / "test_trajectories.py"
TARGET = "physarum/sparse-scouts"
WM_ENDSESSION, WM_KEYDOWN, WM_KEYUP, WM_CHAR = 0x16, 0x100, 0x101, 0x102


def animalcule(*arguments):
    line = [sys.executable, "-P", "-m", "animalcule", *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, timeout=1500).stdout


def worlds():
    (pinned,) = (
        ast.literal_eval(node.value)
        for node in ast.parse(PINS.read_bytes()).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "PINNED"
    )
    differing = []
    for target, (ticks, wanted) in pinned.items():
        found = json.loads(animalcule("run", target, "--seed", 1, "--ticks", ticks, "--json"))
        print(f"  {target}: {found['hash']}, and {wanted} is pinned", flush=True)
        differing += [target] * (found["hash"] != wanted)
    assert not differing, differing


def film():
    import av  # noqa: PLC0415

    (bystander := Path("take1.mp4")).write_text("an earlier take")
    animalcule("record", TARGET, "-o", "take[1].mp4", "--seconds", 1, "--size", "320x180")
    assert bystander.read_text() == "an earlier take"
    with open("take[1].mp4", "rb") as file, av.open(file) as video:
        frames = [frame.to_ndarray(format="gray") for frame in video.decode(video=0)]
    assert len(frames) >= 30, len(frames)
    assert frames[-1].std() > 5, "the film is blank"


def sweep():
    """From a save, in a file as Notepad writes it. A second run has nothing left to do."""
    animalcule("run", TARGET, "--seed", 1, "--ticks", 5, "--save", "départ.world")
    lines = f"target = '{Path('départ.world').absolute()}'", "ticks = 20", "seeds = 2"
    lines += "lives = true", "[sweep]", "sensor_angle = [0.4, 0.8]"
    Path("sweep.toml").write_text("\n".join(lines), encoding="utf-8-sig", newline="\r\n")
    for _ in range(2):
        animalcule("sweep", "sweep.toml", "-o", "résultats")
    with open("résultats/results.csv", encoding="utf-8-sig", newline="") as file:
        assert len({row["hash"] for row in csv.DictReader(file)}) == 4
    assert Path("résultats/report.html").stat().st_size > 1000


def window():
    subprocess.run([sys.executable, "-P", __file__, "--play"], check=True, timeout=1500)
    assert Path("played").exists(), "the game ended early"
    assert list(Path("home/state/autosaves").glob("*.world")), "a log-out left no autosave"


def until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        yield


def frames(count):
    yield from [None] * count


def press(window, letter):
    """Windows is sent the messages of a real key. Elsewhere it is pyglet's events."""
    if sys.platform == "win32":
        post = ctypes.WinDLL("user32").PostMessageW
        post(window._hwnd, WM_KEYDOWN, ord(letter), 1)
        post(window._hwnd, WM_KEYUP, ord(letter), ctypes.c_size_t(3 << 30 | 1))
    else:
        for event in ("on_key_press", "on_key_release"):
            window.dispatch_event(event, ord(letter.lower()), 0)


def type_text(window, text):
    if sys.platform == "win32":
        for unit in memoryview(text.encode("utf-16-le")).cast("H"):
            ctypes.WinDLL("user32").PostMessageW(window._hwnd, WM_CHAR, unit, 1)
    else:
        window.dispatch_event("on_text", text)


def log_out(window):
    Path("played").touch()
    if sys.platform == "win32":
        ctypes.WinDLL("user32").SendMessageW(window._hwnd, WM_ENDSESSION, 1, 0)
        os._exit(0)
    elif sys.platform == "darwin":
        sys.modules["pyglet"].app.platform_event_loop.NSApp.terminate_(None)
    else:
        signal.raise_signal(signal.SIGTERM)


def session(window):
    """It is resumed after each frame is drawn."""
    import pyglet  # noqa: PLC0415
    from PIL import Image  # noqa: PLC0415

    game = window.game
    yield from until(lambda: game.shown and game.now.frame.tick > 30)
    print(f"  {window.size} at {window.scale:.0%}, on {window.ctx.info.RENDERER}", flush=True)
    if sys.platform == "win32":
        free, (x, y) = window.screen._get_monitor_info().rcWork, window.get_location()
        width, height = window.get_framebuffer_size()
        assert free.left <= x <= free.right - width, (x, width)
        assert free.top < y <= free.bottom - height, (y, height)
    size = window.get_framebuffer_size()
    pixels = window.ctx.screen.read(viewport=(0, 0, *size))
    picture = Image.frombytes("RGB", size, pixels, "raw", "RGB", 0, -1)
    picture.save("window.png")
    assert picture.entropy() > 3, "the window is blank"

    press(window, "P")
    yield from until(lambda: game.session.paused, 20)
    window.hotkeys.run("commands")
    yield from frames(5)
    type_text(window, "é🦠")
    yield from until(lambda: window.interface.commands._query == "é🦠", 20)

    window.fit_to((900, 550))
    for _ in range(2):
        yield from frames(10)
        window.hotkeys.run("full_screen")
    yield from frames(10)
    assert (window.fullscreen, window.size) == (False, (900, 550)), window.size
    game.apply("tool", name=game.world.tools[0].name, x=100, y=100)
    yield from frames(10)
    pyglet.clock.schedule_once(lambda _: log_out(window), 0)


def play():
    from animalcule.engine.cli.app import main  # noqa: PLC0415
    from animalcule.engine.render.context import import_arcade  # noqa: PLC0415

    arcade, steps = import_arcade(headless=False), {}

    def flip(window, flip=arcade.Window.flip):
        next(steps.setdefault(window, session(window)), None)
        flip(window)

    arcade.Window.flip = flip
    sys.argv[1:] = "play", TARGET, "--seed", "1"
    main()


def main():
    checks = {check.__name__: check for check in (worlds, window, film, sweep)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", default=list(checks))
    parser.add_argument("--keep", type=Path, help="a folder to leave what was made in")
    options, failed = parser.parse_args(), []
    print(f"Python {platform.python_version()} on {platform.platform()}", flush=True)
    with tempfile.TemporaryDirectory(
        prefix="smoke 世界 ", dir=options.keep, ignore_cleanup_errors=True
    ) as folder:
        here = os.getcwd()
        os.environ["ANIMALCULE_HOME"] = str(Path(folder, "home").absolute())
        os.chdir(folder)
        for name in options.checks:
            print(f"{name}:", flush=True)
            try:
                checks[name]()
            except (AssertionError, subprocess.SubprocessError):
                traceback.print_exc()
                failed.append(name)
        os.chdir(here)
        if options.keep:
            Path(folder).rename(options.keep / time.strftime("smoke-%Y%m%d-%H%M%S"))
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")
    print(f"Passed: {', '.join(options.checks)}.")


if __name__ == "__main__":
    play() if sys.argv[1:] == ["--play"] else main()
