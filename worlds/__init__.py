"""Recipes: populations, initial state, system order, look, tools and metrics."""
