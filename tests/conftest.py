import functools
import os
import signal
import sys
import tempfile
import threading

import commands
import platformdirs
import pytest
import window

# Both are read on import, and subprocesses inherit them.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("ANIMALCULE_CACHE", str(platformdirs.user_cache_path("animalcule-tests")))
os.environ.setdefault("ANIMALCULE_NO_WARMING", "1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each process compiles the whole source
_home = tempfile.TemporaryDirectory(prefix="animalcule-")
os.environ["ANIMALCULE_HOME"] = _home.name

# A shell ignores Ctrl-C for a background job, and the programs that tests interrupt would too.
if threading.current_thread() is threading.main_thread():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP"):  # likewise under nohup
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

from hypothesis import settings  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_collection_finish():
    if "arcade" in sys.modules:
        pytest.exit("A test file imports arcade, which then looks for a screen. Ask for `opengl`.")


def pytest_unconfigure():
    _home.cleanup()


def _lack(what):
    message = f"NOT TESTED: {what}. `python3 start.py test` prints the line that installs it."
    (pytest.fail if os.environ.get("CI") else pytest.skip)(message)


@pytest.fixture(scope="session")
def opengl():
    """Ask for this in a test that draws."""
    from animalcule.engine.errors import InputError  # noqa: PLC0415
    from animalcule.engine.render.context import offscreen_window  # noqa: PLC0415

    try:
        offscreen_window()
    except InputError:
        _lack("drawing needs OpenGL")


@pytest.fixture
def play(opengl, tmp_path):
    """Opens the real game: `with play("play", "physarum") as window`. See window.py."""
    if missing := window.missing_programs():
        _lack(f"the window tests need {' and '.join(missing)}")
    return functools.partial(window.Window, tmp_path / "home", blank=True)


@pytest.fixture
def press(monkeypatch):
    """Draws a panel once without a screen, with one of its buttons pressed."""
    imgui = pytest.importorskip("imgui_bundle").imgui
    context, button = imgui.create_context(), imgui.button
    io = imgui.get_io()
    io.display_size = imgui.ImVec2(800, 900)
    io.set_ini_filename("")
    io.backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def draw(panel, sim, host, label=None):
        monkeypatch.setattr(
            imgui, "button", lambda text: button(text) or text.startswith(label or "#")
        )
        imgui.new_frame()
        imgui.set_next_window_size(imgui.ImVec2(320, 800))
        imgui.begin("panel")
        panel.draw(panel.look(sim), host)
        imgui.end()
        imgui.render()

    yield draw
    imgui.destroy_context(context)


@pytest.fixture
def command(tmp_path):
    """Runs `animalcule ...` in the test's folder, as a user would."""

    def run(*arguments, status=0, env=None, typed="", fresh=False):
        words = list(map(str, arguments))
        done = commands.run(words, tmp_path, os.environ | (env or {}), typed, fresh)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
