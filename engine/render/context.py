"""Imports arcade late and quietly, and explains a missing OpenGL."""

import contextlib
import ctypes.util
import functools
import importlib.util
import os
import sys
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from ..errors import InputError

_MESA = "sudo apt-get install libgl1 libegl1 libglu1-mesa libgl1-mesa-dri libfontconfig1"


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


@contextlib.contextmanager
def needing_opengl() -> Iterator[None]:
    """Drivers fail in many ways, on import as well as on opening a window."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cure = f"On Debian or Ubuntu: {_MESA}" if sys.platform == "linux" else "Update the driver."
        raise InputError(
            f"drawing needs OpenGL 3.3, which did not start ({type(error).__name__}: {error}). "
            f"{cure}\n`animalcule run` works without it."
        ) from error


def import_arcade(*, headless: bool) -> Any:
    """The first call decides: pyglet chooses its platform on import."""
    if "arcade" not in sys.modules:
        os.environ["ARCADE_HEADLESS"] = "1" if headless else ""  # even "0" would mean yes
        import pyglet

        pyglet.options.audio = ("silent",)
        pyglet.options.debug_gl = False
        # The search for the system's FFmpeg is slow, and what it finds may clash with PyAV's own.
        for codec in ("ffmpeg_lib", "gstreamer"):
            sys.modules[f"pyglet.media.codecs.{codec}"] = None  # type: ignore[assignment]
        if not importlib.util.find_spec("pymunk"):
            _leave_out_physics()
    import arcade

    return arcade


def _leave_out_physics() -> None:
    """arcade always imports its two modules that need pymunk, which some platforms lack."""
    names = "PhysicsEngine", "PhysicsObject", "Exception", "HitBoxAlgorithm"
    empty: Any = SimpleNamespace(__spec__=None, **{f"Pymunk{name}": object for name in names})
    sys.modules["arcade.pymunk_physics_engine"] = sys.modules["arcade.hitbox.pymunk"] = empty


@functools.cache
def offscreen_window() -> Any:
    """A context to draw in with nothing shown. On Linux it needs no screen."""
    with needing_opengl():
        egl = sys.platform == "linux" and (not has_screen() or ctypes.util.find_library("EGL"))
        arcade = import_arcade(headless=bool(egl))
        return arcade.Window(64, 64, visible=False, antialiasing=False, gc_mode="context_gc")
