"""Shaders, word lists, blueprints and field notes."""

from pathlib import Path

ASSETS = Path(__file__).parent


def asset_text(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
