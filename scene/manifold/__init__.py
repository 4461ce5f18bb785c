"""What phase manifolds keep in the .blend and in the preferences."""
