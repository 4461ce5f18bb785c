"""The SciPy wheels that go into each platform's zip."""

import platform
import sys
from pathlib import Path

from .cache import cached
from .packages import pip
from .system import SetupError, note

# By version of Python. Blender 4.2 has NumPy 1.24, which rules out SciPy 1.16 and later,
# and macOS 27 refuses to load a library in 1.15's arm64 wheel (SciPy issue 25635).
SCIPY = {"3.11": "1.14.1", "3.13": "1.18.1", "3.14": "1.18.1"}
# SciPy's wheels for Windows on Arm begin with 1.16. They need NumPy 1.25; Blender 4.4 has 1.26.
SCIPY_WINDOWS_ARM = SCIPY | {"3.11": "1.16.3"}
OLDEST_BLENDER = {"windows-arm64": "4.4.0"}  # where it is later than the manifest's

# Blender's name for each platform, and pip's. Official Linux builds need glibc 2.28.
TAGS = {
    "linux-x64": ("manylinux2014_x86_64", "manylinux_2_28_x86_64"),
    "linux-arm64": ("manylinux2014_aarch64", "manylinux_2_28_aarch64"),
    "windows-x64": ("win_amd64",),
    "windows-arm64": ("win_arm64",),
    "macos-arm64": ("macosx_12_0_arm64",),
    "macos-x64": ("macosx_11_0_x86_64",),
}


def this_platform() -> str:
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    name = f"{system}-" + {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    if name not in TAGS:
        raise SetupError(f"Restride has no build for {name}, only for {', '.join(TAGS)}.")
    return name


def scipy_for(platform_name: str, python_version: str) -> str:
    """The requirement for the bundled SciPy, such as "scipy==1.18.1"."""
    if python_version not in SCIPY:
        raise SetupError(
            f"This Blender runs Python {python_version}, and Restride bundles SciPy for {', '.join(SCIPY)}. "
            "Set RESTRIDE_BLENDER to an official build of Blender."
        )
    versions = SCIPY_WINDOWS_ARM if platform_name == "windows-arm64" else SCIPY
    return f"scipy=={versions[python_version]}"


def wheels_for(platform_name: str) -> list[Path]:
    """One wheel for each Python. Only Linux distributions build Blender on 3.14."""
    pythons = [version for version in SCIPY if version != "3.14" or platform_name.startswith("linux")]
    return [_wheel(platform_name, version) for version in pythons]


def _wheel(platform_name: str, python_version: str) -> Path:
    wanted = scipy_for(platform_name, python_version)

    def fill(folder: Path) -> None:
        note(f"downloading {wanted} for Python {python_version} on {platform_name}")
        target = [f"--python-version={python_version}", *(f"--platform={tag}" for tag in TAGS[platform_name])]
        pip("download", "--no-deps", "--only-binary=:all:", "--dest", folder, *target, wanted)

    version = wanted.removeprefix("scipy==")
    (wheel,) = cached(f"wheels/{platform_name}-{python_version}-{version}", fill).glob("*.whl")
    return wheel
