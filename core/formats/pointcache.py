"""The headers of point caches, which Blender's Mesh Cache modifier plays."""

import struct

PC2 = struct.Struct("<12siiffi")  # signature, version, vertices, first frame, frames per sample, samples


def pc2_header(vertices: int, frames: int) -> bytes:
    """(frames, vertices, 3) little-endian float32 follow it."""
    return PC2.pack(b"POINTCACHE2", 1, vertices, 0, 1, frames)


def frames_in(header: bytes, kind: str) -> int:
    """How many frames a "PC2" or "MDD" file holds, from its first `PC2.size` bytes."""
    return int.from_bytes(header[28:32], "little") if kind == "PC2" else int.from_bytes(header[:4], "big")
