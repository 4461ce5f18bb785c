"""The training process. It needs torch and nothing else: no NumPy, and nothing from outside this folder."""
