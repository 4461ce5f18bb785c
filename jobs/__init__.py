"""The jobs behind `api`: each reads the scene, plans, performs and writes, a step at a time."""
