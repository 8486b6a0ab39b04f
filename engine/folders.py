"""The per-user folders. ANIMALCULE_HOME moves them all under one folder."""

import os
from pathlib import Path

import platformdirs


def _folder(kind: str, usual: Path) -> Path:
    home = os.environ.get("ANIMALCULE_HOME")
    return Path(home) / kind if home else usual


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
