"""What a skeleton's structure, skin and motion tell about its body. No bone's name is read."""
