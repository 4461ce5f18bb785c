"""Blender data to arrays and back, and what is stored in the .blend."""
