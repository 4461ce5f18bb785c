"""The maths of Restride: NumPy and SciPy, no Blender. Z is up throughout."""
