"""Eating, ageing and dying."""
