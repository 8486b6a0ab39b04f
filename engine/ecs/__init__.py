"""Entities, components, systems and the simulation that runs them."""
