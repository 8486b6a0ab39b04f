"""Declares the chronicle's panels, for a recipe to list without importing the window."""

from ..ecs.world import Panel

STORY_PANEL = Panel(
    "Chronicle", f"{__package__}.story_panel:StoryPanel", "C", size=(340, 380), anchor=(1, 1)
)
TREE_PANEL = Panel(
    "Family tree", f"{__package__}.tree_panel:TreePanel", "T", size=(500, 480), anchor=(0, 1)
)
