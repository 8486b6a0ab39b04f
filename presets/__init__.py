"""Numbers: `<world>/<name>.toml`."""

from pathlib import Path

PRESETS = Path(__file__).parent
GALLERY_ORDER = ("physarum", "hive", "arena", "agents", "machines")
"""The game opens on the first. Worlds from other packages follow these."""
