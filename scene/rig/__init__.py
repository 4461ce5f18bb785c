"""Armatures: reading their evaluated motion, and writing solved motion as their own keys."""
