"""Finding the transitions between all frames, and keeping the essential ones."""
