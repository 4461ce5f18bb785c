"""What every method passes around: clips, routes, plans, the course, and what a body can do."""
