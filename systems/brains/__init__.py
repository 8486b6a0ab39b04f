"""Small neural networks whose weights are a gene."""

from .network import Brain

__all__ = ["Brain"]
