"""Piles that become bots."""
