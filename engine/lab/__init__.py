"""Sweeps: seeded experiments with error bars, on one computer or a cluster."""
