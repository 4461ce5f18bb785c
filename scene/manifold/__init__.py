"""Transfer and the manifold in Blender: repertoires, the selection, and the Python that trains."""
