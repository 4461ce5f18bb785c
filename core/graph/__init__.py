"""The essential graph, after Boukhayma and Boyer: a library's best transitions, and searches through them."""
