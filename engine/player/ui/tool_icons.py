"""An icon for each tool and action: the one that it names, or one that its name suggests."""

import functools

from imgui_bundle import icons_fontawesome_6 as icons

from ...ecs.declarations import Action, Tool
from ...errors import log, unknown
from ...naming import canonical

_SUGGESTED = {
    "arrow-pointer": "select",
    "apple-whole": "food feed",
    "seedling": "seed plant grow sow bloom",
    "trowel-bricks": "wall walls barrier fence",
    "skull": "kill cull death extinction",
    "eraser": "erase clear remove delete",
    "paw": "place drop",
    "circle-plus": "spawn add",
    "route": "path",
    "braille": "scatter",
    "mountain-sun": "terrain land",
    "heart": "heal",
    "egg": "breed",
    "dna": "mutate",
    "hand": "push stir",
    "up-down-left-right": "drag move",
    "sun": "light drought flare",
    "temperature-high": "heat",
    "meteor": "comet impact",
    "snowflake": "ice frost winter freeze cold",
    "virus": "plague disease blight",
    "water": "flood tide current",
    "tornado": "storm whirlpool vortex whirlwind",
    "house-crack": "quake earthquake rift",
    "wheat-awn-circle-exclamation": "famine",
    "radiation": "mutagen rays",
    "skull-crossbones": "poison toxin",
    "moon": "eclipse night darkness",
    "fire": "wildfire",
    "scissors": "cut",
}
"""Everyday words only. A tool that is named in its world's own terms names its icon."""
_BY_WORD = {word: icon for icon, words in _SUGGESTED.items() for word in words.split()}


def icon_named(name: str) -> str:
    """By Font Awesome's name for it. Empty if there is none."""
    return getattr(icons, f"ICON_FA_{canonical(name).upper()}", "")


@functools.lru_cache(maxsize=256)  # so a mistake is told once
def icon_of(part: Tool | Action) -> str:
    if part.icon and not icon_named(part.icon):
        known = [name[8:].lower().replace("_", "-") for name in dir(icons) if "ICON_FA_" in name]
        log.warning("%s: %s", part.name, unknown("icon", part.icon, known))
    words = canonical(part.name).split("_")
    usual = "bolt" if isinstance(part, Action) else "paintbrush" if part.drag else "crosshairs"
    names = [part.icon, *(_BY_WORD.get(word, "") for word in words), part.name]
    names += [*(word for word in words if len(word) > 2), "explosion" if part.disaster else usual]
    return next(filter(None, map(icon_named, names)))
