"""What plays over a result: looks, upper-body clips, and the timing of the user's own keys."""
