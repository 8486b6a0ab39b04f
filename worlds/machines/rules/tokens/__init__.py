"""Tokens: packets of energy and memory that hop between bonded cells and set them working."""
