"""The skeleton body: evaluated world-space bone matrices, with legs as explicit chains."""
