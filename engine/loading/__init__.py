"""From a TARGET to a `Simulation`."""
