"""Extent, boundaries and neighbours."""
