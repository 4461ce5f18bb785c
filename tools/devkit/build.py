"""Making the extension's zip, laid out and named as `blender --command extension build` would."""

import json
import re
import zipfile
from pathlib import Path

from .project import MANIFEST, MANIFEST_FILE, ROOT, product_files
from .wheels import OLDEST_BLENDER, wheels_for


def build_zip(platform_name: str, folder: Path) -> Path:
    """Write one platform's zip into `folder`. The same sources give the same bytes."""
    wheels = {f"wheels/{wheel.name}": wheel for wheel in wheels_for(platform_name)}
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{MANIFEST['id']}-{MANIFEST['version']}-{platform_name.replace('-', '_')}.zip"
    with zipfile.ZipFile(path, "w") as archive:
        _add(archive, MANIFEST_FILE.name, _manifest(platform_name, list(wheels)).encode())
        for file in product_files():
            _add(archive, file.relative_to(ROOT).as_posix(), file.read_bytes())
        for name, wheel in wheels.items():
            _add(archive, name, wheel.read_bytes(), zipfile.ZIP_STORED)
    return path


def _manifest(platform_name: str, wheels: list[str]) -> str:
    """The manifest's text, with only this platform and with its wheels."""
    text = MANIFEST_FILE.read_text(encoding="utf-8")
    if oldest := OLDEST_BLENDER.get(platform_name):
        text = re.sub(r"(?m)^blender_version_min = .*", f'blender_version_min = "{oldest}"', text)
    before, line, after = text.partition("\nplatforms = ")
    listed = json.dumps([f"./{wheel}" for wheel in wheels], indent=4)
    _, _, rest = after.partition("]")  # what follows the list of all platforms
    return f'{before}{line}["{platform_name}"]\nwheels = {listed}{rest}'


def _add(archive: zipfile.ZipFile, name: str, content: bytes, method: int = zipfile.ZIP_DEFLATED) -> None:
    entry = zipfile.ZipInfo(name)
    entry.create_system = 3  # Unix, on any host, or the permissions below would not be read
    entry.external_attr = 0o100644 << 16
    archive.writestr(entry, content, method)
