"""Presets, saves, replays, metrics and mods on disk."""
