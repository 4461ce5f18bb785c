"""Rotations, signals and splines, on plain arrays."""
