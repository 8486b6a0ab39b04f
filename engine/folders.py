"""The per-user folders. ANIMALCULE_HOME moves them all under one folder."""

import os
import sys
from pathlib import Path

import platformdirs


def _folder(kind: str, usual: Path) -> Path:
    home = os.environ.get("ANIMALCULE_HOME")
    if home:
        return Path(home) / kind
    return _outside_the_store(kind, usual) if sys.platform == "win32" else usual


def _outside_the_store(kind: str, usual: Path) -> Path:
    """The Microsoft Store's Python hides what it adds to AppData, and takes it when it goes."""
    own, app_data = Path.home() / ".animalcule", platformdirs.user_state_path("animalcule", False)
    if not usual.is_relative_to(app_data):
        return usual
    if app_data.exists():
        return app_data.resolve() / usual.relative_to(app_data)  # where it really is
    return own / kind if "WindowsApps" in sys.base_prefix or own.is_dir() else usual


def cache_folder() -> Path:
    """Compiled kernels and thumbnails. ANIMALCULE_CACHE moves this one alone."""
    moved = os.environ.get("ANIMALCULE_CACHE")
    usual = platformdirs.user_cache_path("animalcule", appauthor=False)
    return Path(moved) if moved else _folder("cache", usual)


def config_folder() -> Path:
    """Key bindings, mods and the user's own presets."""
    return _folder("config", platformdirs.user_config_path("animalcule", appauthor=False))


def state_folder() -> Path:
    """Autosaves and crash reports."""
    return _folder("state", platformdirs.user_state_path("animalcule", appauthor=False))


def output_folder() -> Path:
    """What a player keeps: saves, replays, screenshots and videos."""
    return _folder("output", platformdirs.user_documents_path() / "Animalcule")
