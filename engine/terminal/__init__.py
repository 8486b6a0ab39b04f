"""Signals, standard streams and progress bars, for the commands and the lab."""
