"""What is done to any plan, whichever method chose its frames."""
