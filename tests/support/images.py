"""Pictures as arrays (height, width, 3) of uint8, top row first."""

import struct
import zlib
from pathlib import Path

import bpy
import numpy as np


def read_image(path):
    image = bpy.data.images.load(str(path))
    try:
        width, height = image.size
        pixels = np.empty(height * width * 4, np.float32)
        image.pixels.foreach_get(pixels)
    finally:
        bpy.data.images.remove(image)
    return np.rint(255 * pixels.reshape(height, width, 4)[::-1, :, :3]).astype(np.uint8)


def read_framebuffer(path):
    """The 24-bit screen that Xvfb keeps in an XWD file."""
    content = Path(path).read_bytes()
    header = struct.unpack_from(">25I", content)
    size, width, height, row_bytes, colours = (header[field] for field in (0, 4, 5, 12, 19))
    rows = np.frombuffer(content, np.uint8, height * row_bytes, offset=size + 12 * colours)
    return rows.reshape(height, -1, 4)[:, :width, 2::-1].copy()


def write_png(path, pixels):
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each row starts with its filter type, 0
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)]
    chunks += [b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"]
    body = b"".join(struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + body)
