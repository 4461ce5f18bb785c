"""One skeleton's motion on another, whatever their rest poses, rolls, sizes and names."""
