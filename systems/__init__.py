"""Verbs, grouped by mechanism. Any world or mod may use them."""
