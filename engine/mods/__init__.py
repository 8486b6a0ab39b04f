"""Mods: Python files whose declarations join a world."""
