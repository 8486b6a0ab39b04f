"""Widgets for a `WorldPanel`. Provisional: these names may change. Importing it loads ImGui."""

from animalcule.engine.naming import label
from animalcule.engine.player.ui import theme
from animalcule.engine.player.ui.network_diagram import NetworkDiagram
from animalcule.engine.player.ui.panel_parts import ask_to_save, gauge
from animalcule.engine.player.ui.sliders import slider_float, slider_int
from animalcule.engine.player.ui.theme import ink
from animalcule.engine.player.ui.widgets import flow, hint, monospace, paragraph

__all__ = [
    "NetworkDiagram",
    "ask_to_save",
    "flow",
    "gauge",
    "hint",
    "ink",
    "label",
    "monospace",
    "paragraph",
    "slider_float",
    "slider_int",
    "theme",
]
