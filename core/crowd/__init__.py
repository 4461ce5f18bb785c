"""Many walkers at once: what sets them apart, and timed paths that avoid obstacles and each other."""
