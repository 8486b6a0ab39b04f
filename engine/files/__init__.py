"""Presets, saves, replays, records and creatures on disk."""
