"""What is worked out once about a recording: its floor, plants, travel, cycles and gaits."""
