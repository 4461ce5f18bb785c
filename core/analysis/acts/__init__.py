"""What a body does other than travel: postures and leaps, each judged against that body."""
