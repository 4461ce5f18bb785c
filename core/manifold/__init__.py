"""The learned phase manifold: its inputs, its encoder, and its training."""
