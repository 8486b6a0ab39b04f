"""Declares the chronicle's panels, for a recipe to list without importing the window."""

from ..ecs.world import Panel

_WINDOW = "animalcule.engine.player.ui"
STORY_PANEL = Panel(
    "Chronicle", f"{_WINDOW}.story_panel:StoryPanel", "C", size=(340, 380), anchor=(1, 1)
)
"""The chronicle's story, for a world's `panels`. `with_chronicle` adds it."""
TREE_PANEL = Panel(
    "Family tree", f"{_WINDOW}.tree_panel:TreePanel", "T", size=(500, 480), anchor=(0, 1)
)
"""The family tree, for a world's `panels`."""
