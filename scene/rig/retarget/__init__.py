"""Clips from other skeletons: reading them, keying them on a rig, and storing what they were made from."""
