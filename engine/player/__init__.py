"""The window: panels, tools, keys and the timeline."""
