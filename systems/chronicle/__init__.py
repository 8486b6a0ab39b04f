"""Censuses that tell a world's story."""
