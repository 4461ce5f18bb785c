"""Finding a walk through the graph that follows a path, or meets poses on time."""
