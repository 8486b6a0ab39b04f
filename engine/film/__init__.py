"""Shots, drawing without a window, and encoding."""
