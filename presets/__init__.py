"""Numbers: `<world>/<name>.toml`."""

from pathlib import Path

PRESETS = Path(__file__).parent
