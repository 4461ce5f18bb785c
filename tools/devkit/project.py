"""Where the project's files are, and what its manifest and pyproject.toml say."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MANIFEST_FILE = ROOT / "blender_manifest.toml"
MANIFEST = tomllib.loads(MANIFEST_FILE.read_text(encoding="utf-8"))
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = ("core", "scene", "jobs", "operators", "panels")


def product_files() -> list[Path]:
    """Everything a user gets, but for the manifest and the wheels."""
    nested = [path for package in PACKAGES for path in (ROOT / package).rglob("*") if _is_shipped(path)]
    return sorted([*ROOT.glob("*.py"), ROOT / "LICENSE", *nested])


def requirements(*groups: str) -> list[str]:
    """The requirements in these dependency groups."""
    return [requirement for group in groups for requirement in PYPROJECT["dependency-groups"][group]]


def _is_shipped(path: Path) -> bool:
    parts = path.relative_to(ROOT).parts
    return path.is_file() and not any(part.startswith(".") or part == "__pycache__" for part in parts)
