"""What the source does, put in terms of what the target can do. Start at `read_meaning` in wants.py."""
