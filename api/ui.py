"""Widgets for a `WorldPanel`. Provisional: these names may change. Importing it loads ImGui."""

from animalcule.engine.naming import label
from animalcule.engine.player.ui import theme
from animalcule.engine.player.ui.network_diagram import NetworkDiagram
from animalcule.engine.player.ui.sliders import slider_float, slider_int
from animalcule.engine.player.ui.theme import ink
from animalcule.engine.player.ui.widgets import button, gauge, hint, monospace, paragraph, tabs

__all__ = [
    "NetworkDiagram",
    "button",
    "gauge",
    "hint",
    "ink",
    "label",
    "monospace",
    "paragraph",
    "slider_float",
    "slider_int",
    "tabs",
    "theme",
]
