"""Genes, and what else a child gets from its parents."""

from .genes import Gene, Shared
from .traits import Trait

__all__ = ["Gene", "Shared", "Trait"]
