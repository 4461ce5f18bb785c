"""Characters made of parented objects, with no armature: finding them, and giving them a rig."""
