"""One character performs another's clip, by matching their phases (WalkTheDog)."""
