"""Controllers and their mutation."""
