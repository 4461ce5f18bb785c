"""Motion path editing, after Gleicher: split motion into path and detail, and give the detail a new path."""
