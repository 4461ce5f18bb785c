"""Blender's data-blocks in general: their keys, their checksums, and evaluating them."""
