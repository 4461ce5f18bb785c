"""What the essential graph keeps in the .blend."""
