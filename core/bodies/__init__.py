"""The two kinds of body: a skeleton, and a surface."""
