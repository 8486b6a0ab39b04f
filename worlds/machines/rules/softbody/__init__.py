"""Soft bodies: bonded cells of unit mass on a torus, and the energy particles between them."""
