"""Motion, forces and bonds."""
