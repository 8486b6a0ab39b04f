"""Shaders, word lists, blueprints and field notes."""

from pathlib import Path

ASSETS = Path(__file__).parent
MOD_TEMPLATE_WORLD = "physarum"
"""The world that `templates/mod.py.txt` is written for."""


def asset_text(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
