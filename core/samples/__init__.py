"""Two skinned, animated characters made from code: the demo's input and the tests' fixtures."""

from .dog import quadruped
from .person import biped
from .sample import Sample

__all__ = ["Sample", "biped", "quadruped"]
