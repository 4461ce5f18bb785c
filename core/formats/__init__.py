"""Files that Blender cannot read quickly enough, or at all."""
