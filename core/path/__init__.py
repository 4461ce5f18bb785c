"""Motion path editing, after Gleicher: split motion into path and detail, and put the detail on a new path."""
