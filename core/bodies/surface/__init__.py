"""The surface body: mesh sequences with no rig, after Boukhayma and Boyer."""
