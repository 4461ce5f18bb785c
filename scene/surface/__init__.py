"""Mesh objects and folders of frames as characters, and results as shape keys."""
