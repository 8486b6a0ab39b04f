"""Births, heredity and construction."""
