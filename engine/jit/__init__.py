"""Compiling, caching and threading of kernels."""
