"""Drives the real game under Xvfb with real key and mouse events.

    with Window(home, "play", "physarum", "--seed", "1") as window:
        window.key("p")
        window.run("parameters")
        window.click_widget("##rival_weight", along=0.9)
        window.wait_for("sim.params['rival_weight'] > 2")
        window.screenshot(path)

The game runs in a child process, this file as a script. It answers questions about itself on a
pipe and notes where ImGui put each widget; all input goes through the X server.
"""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

WIDGETS = (
    "button", "small_button", "invisible_button", "checkbox", "radio_button", "selectable", "combo",
    "begin_combo", "menu_item", "slider_int", "slider_float", "input_text", "input_text_with_hint",
    "input_text_multiline", "begin_tab_item", "collapsing_header", "text_link",
)  # fmt: skip


def missing_programs():
    return [name for name in ("Xvfb", "xdotool") if not shutil.which(name)]


def _set_density(display, density):
    """As a desktop's settings do it: Xft.dpi, in a property of the root window."""
    x11, text = ctypes.CDLL("libX11.so.6"), f"Xft.dpi: {round(96 * density)}\n".encode()
    x11.XOpenDisplay.restype, long = ctypes.c_void_p, ctypes.c_ulong
    connection = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))
    root, resources, string = long(x11.XDefaultRootWindow(connection)), long(23), long(31)
    x11.XChangeProperty(connection, root, resources, string, 8, 0, text, len(text))
    x11.XCloseDisplay(connection)


class Window:
    def __init__(self, home, *arguments, screen="1280x720", density=1, patience=240, blank=False):
        """`screen` is in real pixels, and all else in the interface's, which may be larger.

        In a `blank` window Mesa takes every call but fills no pixel, which halves the cost.
        """
        self.home, self.patience, self.density, self.blank = Path(home), patience, density, blank
        self.home.mkdir(parents=True, exist_ok=True)
        self.server = subprocess.Popen(
            f"Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 {screen}x24".split(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.display = f":{self.server.stdout.readline().strip()}"
        self.env = os.environ | {"DISPLAY": self.display, "ANIMALCULE_HOME": str(self.home)}
        self.env |= {"LP_NO_RAST": "1"} if blank else {}
        _set_density(self.display, density)
        self.log = self.home / "stderr.txt"
        with self.log.open("w") as log:
            self.game = subprocess.Popen(
                [sys.executable, __file__, *map(str, arguments)],
                env=self.env,
                text=True,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )

    def __enter__(self):
        try:
            self.wait_for("game and game.shown and not game.session.progress")
            self.xdotool("search", "--name", "Animalcule", "windowfocus")
            self.move(400, 300)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in (self.game, self.server):
            process.kill() if process is self.game else process.terminate()
            process.communicate()

    def ask(self, expression):
        """Evaluate an expression over `window`, `game`, `sim`, `widgets` and `frames`."""
        assert self.game.poll() is None, self.log.read_text()
        print(json.dumps(expression), file=self.game.stdin, flush=True)
        line = self.game.stdout.readline()
        assert line, self.log.read_text()
        answer = json.loads(line)
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def wait_for(self, expression):
        deadline = time.monotonic() + self.patience
        while not self.ask(f"bool({expression})"):
            assert time.monotonic() < deadline, f"never true: {expression}\n{self.log.read_text()}"
            time.sleep(0.03)

    def problems(self):
        """Every problem that the player has been told of. Those it survives never reach the log."""
        self.settle()
        return self.ask("problems")

    def settle(self, frames=3):
        """Wait until the window has drawn, and the world has done what it was asked."""
        self.wait_for(f"frames >= {self.ask('frames') + frames} and idle()")

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self.env, check=True)
        if self.game.poll() is None and "ctrl+q" not in arguments:
            self.settle()

    def key(self, *keys):
        for key in keys:
            self.xdotool("key", key)

    def type(self, text):
        self.wait_for("imgui.get_io().want_text_input")  # the focus takes a few frames to arrive
        self.xdotool("type", text.replace("\n", "\r"))  # \r is the Return key
        self.wait_for("not waiting_input")  # ImGui takes in only so much in a frame
        self.settle()

    def pixel(self):
        """One of the interface's, in real ones."""
        return self.density * self.ask("window.interface_scale")

    def move(self, x, y):
        pixel = self.pixel()
        self.xdotool("mousemove", round(x * pixel), round(y * pixel))

    def drag(self, *points, button=1):
        self.move(*points[0])
        self.xdotool("mousedown", button)
        for point in points[1:]:
            self.move(*point)
        self.xdotool("mouseup", button)

    def click(self, x, y, button=1):
        self.drag((x, y), button=button)

    def resize(self, width, height):
        self.xdotool("search", "--name", "Animalcule", "windowsize", width, height)
        self.wait_for(f"window.size == ({width}, {height})")
        self.settle()

    def click_widget(self, label, along=0.5):
        """A label with "###" goes by what follows it."""
        self.wait_for(f"{label!r} in widgets")
        self.settle()  # ImGui centres a dialog only on its second frame
        left, top, right, bottom = self.ask(f"widgets[{label!r}]")
        self.click(left + (right - left) * along, (top + bottom) / 2)

    def choose(self, command):
        """Click "tool.NAME", "action.NAME" or "overlay.NAME", in whichever drawer it is."""
        self.settle()
        for drawer in (
            ("overlays",) if command.startswith("overlay.") else ("more tools", "disasters")
        ):
            if self.ask(f"{command!r} not in widgets and {drawer!r} in widgets"):
                self.key(*["Escape"] * self.ask("window.interface.popup_open"))
                self.click_widget(drawer)
        self.click_widget(command)

    def run(self, words):
        """Do the first thing that the search of all commands finds."""
        self.key("slash")
        self.type(f"{words}\n")

    def to_screen(self, x, y):
        """The pixel at which a point of the world is shown."""
        left, top, width, _ = self.ask("window.pointer.area")
        view = self.ask("game.now.frame.view")
        pixel = view[2] / width
        return left + (x - view[0]) / pixel, top + (y - view[1]) / pixel

    def screenshot(self, path=None):
        from PIL import ImageGrab  # noqa: PLC0415

        assert not self.blank, "open the window with blank=False"
        self.settle()
        image = ImageGrab.grab(xdisplay=self.display)
        if path:
            image.save(path)
        return image

    def kept(self, pattern):
        """Wait for a file in the player's folder."""
        folder = self.home / "output"
        self.wait_for(f"list(Path({str(folder)!r}).glob({pattern!r}))")
        self.settle()
        return max(folder.glob(pattern), key=lambda path: path.stat().st_mtime_ns)

    def quit(self):
        self.xdotool("key", "ctrl+q")
        return self.game.wait(self.patience)


def _serve():
    from animalcule.engine.cli.app import main  # noqa: PLC0415 - before numpy, as in a real start

    # isort: split
    from imgui_bundle import imgui  # noqa: PLC0415

    from animalcule.engine.player.session import Session  # noqa: PLC0415

    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # ImGui prints its complaints from C++
    known = {"window": None, "game": None, "frames": 0, "widgets": {}, "Path": Path}
    placed, asked, known["problems"], known["imgui"] = {}, [], [], imgui

    def say(session, text, *, problem=False, say=Session.say):
        known["problems"] += [text] * problem
        say(session, text, problem=problem)

    def noting(widget):
        def call(label, *arguments, **keywords):
            corner = imgui.get_cursor_screen_pos()
            result = widget(label, *arguments, **keywords)
            opened = widget.__name__ == "begin_combo" and result
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            low, high = (corner, corner + imgui.ImVec2(20, 20)) if opened else (low, high)
            placed[label.rpartition("###")[2]] = (low.x, low.y, high.x, high.y)
            return result

        return call

    def render(render=imgui.render):
        render()
        if known["window"] is None:
            known["window"] = sys.modules["arcade"].get_window()
            known["game"] = known["window"].game
        known.update(frames=known["frames"] + 1, widgets=dict(placed))
        known["waiting_input"] = len(imgui.get_current_context().input_events_queue)
        placed.clear()

    def idle():
        """Once the stepper's turn is over, and a paused game shows what that turn published."""
        game, done = known["game"], threading.Event()
        game.session._jobs.put(done)
        if not done.wait(1):
            return False
        frame, last, deadline = game.session.published.frame, known["frames"] + 2, time.time() + 5
        while game.session.paused and game.shown.frame is not frame and known["frames"] < last:
            if time.time() > deadline:
                return False
            time.sleep(0.002)
        return True

    def do(session, job, do=Session._do):
        """Asking is no job, or it would wake a paused game that a player's click does not."""
        asked.append(job) if isinstance(job, threading.Event) else do(session, job)

    def turn(session, turn=Session._turn):
        turn(session)
        while asked:
            asked.pop().set()

    def answer():
        for line in sys.stdin:
            stage = known["game"] and known["game"].session.stage
            try:
                names = known | {"sim": stage and stage.sim, "idle": idle}
                reply = json.dumps({"value": eval(json.loads(line), names)}, default=_plain)
            except Exception as error:
                reply = json.dumps({"error": repr(error)})
            print(reply, file=answers, flush=True)

    for name in WIDGETS:
        setattr(imgui, name, noting(getattr(imgui, name)))
    imgui.render, Session.say, Session._do, Session._turn = render, say, do, turn
    threading.Thread(target=answer, daemon=True).start()
    main()


def _plain(value):
    return value.tolist() if hasattr(value, "tolist") else str(value)


if __name__ == "__main__":
    _serve()
