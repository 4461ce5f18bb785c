"""Makes the working tree importable as `restride`, whatever its folder is called."""

import sys
from pathlib import Path
from types import ModuleType

sys.modules["restride"] = package = ModuleType("restride")
package.__path__ = [str(Path(__file__).parents[2])]
