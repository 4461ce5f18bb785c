"""Meshes to test with, as arrays, files and objects. Only the functions that make objects need Blender."""

import struct

import numpy as np

# Of a box whose corners are in the order of `itertools.product` over x, y and z.
BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def tube(rings=60, sides=12, length=4.0, radius=0.15):
    """(vertices, 3) and faces: quads along +Z, closed by two n-gons."""
    angle, height = np.meshgrid(np.arange(sides) * 2 * np.pi / sides, np.linspace(0, length, rings))
    vertices = np.stack([radius * np.cos(angle), radius * np.sin(angle), height], axis=-1).reshape(-1, 3)
    index = np.arange(rings * sides).reshape(rings, sides)
    after = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], after[:-1], after[1:], index[1:]], axis=-1).reshape(-1, 4)
    return vertices, [*quads.tolist(), index[0, ::-1].tolist(), index[-1].tolist()]


def twisted(vertices, degrees):
    """About Z, from nothing at the bottom to `degrees` at the top."""
    x, y, z = vertices.T
    plane = (x + 1j * y) * np.exp(1j * np.radians(degrees) * z / z.max())
    return np.column_stack([plane.real, plane.imag, z])


def bent(vertices, degrees):
    """Towards +X, into an arc as long as the tube."""
    x, y, z = vertices.T
    radius = z.max() / np.radians(degrees)
    return np.column_stack([radius - (radius - x) * np.cos(z / radius), y, (radius - x) * np.sin(z / radius)])


def split_faces(faces):
    """Every face with vertices of its own, as flat shading exports: the old index of each, and the faces."""
    numbers = iter(range(sum(map(len, faces))))
    return np.concatenate(faces), [[next(numbers) for _ in face] for face in faces]


def triangles(faces):
    return np.array([(face[0], face[i], face[i + 1]) for face in faces for i in range(1, len(face) - 1)])


def rigid_gap(points, wanted):
    """The largest distance between a point and its partner, after the best rotation and shift."""
    points, wanted = points - points.mean(axis=0), wanted - wanted.mean(axis=0)
    u, _, v = np.linalg.svd(points.T @ wanted)
    u[:, -1] *= np.linalg.det(u @ v)
    return np.linalg.norm(points @ u @ v - wanted, axis=1).max()


def obj_text(vertices, faces):
    """With Y up."""
    lines = [f"v {x:.6f} {z:.6f} {-y:.6f}" for x, y, z in vertices.tolist()]
    return "\n".join([*lines, *("f " + " ".join(str(index + 1) for index in face) for face in faces), ""])


def ply_bytes(vertices, faces):
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    lists = b"".join(struct.pack(f"<B{len(face)}i", len(face), *face) for face in faces)
    return header.encode() + vertices.astype("<f4").tobytes() + lists


def write_folder(folder, frames, faces, suffix=".obj"):
    """Numbered from 1 with no leading zeros, so that alphabetical order is wrong."""
    folder.mkdir()
    for number, frame in enumerate(frames, 1):
        content = ply_bytes(frame, faces) if suffix.lower() == ".ply" else obj_text(frame, faces).encode()
        (folder / f"frame{number}{suffix}").write_bytes(content)
    return folder


def read_obj(path):
    """(vertices, 3) with Z up, and (triangles, 3), from a plain file."""
    rows = [line.split() for line in path.read_text().splitlines()]
    vertices, faces = (np.array([row[1:] for row in rows if row[0] == kind], float) for kind in "vf")
    return vertices[:, [0, 2, 1]] * [1, -1, 1], faces.astype(int) - 1


def mesh_object(name, vertices, faces):
    import bpy

    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.data.from_pydata(np.asarray(vertices).tolist(), [], [list(map(int, face)) for face in faces])
    bpy.context.scene.collection.objects.link(obj)
    return obj


def keyed_object(name, frames, faces, first=1):
    """Plays (frames, vertices, 3) with one relative shape key for each."""
    obj = mesh_object(name, frames[0], faces)
    obj.shape_key_add(name="Basis")
    for frame, shape in enumerate(frames, first):
        key = obj.shape_key_add(name=f'Frame "{frame}"', from_mix=False)
        key.points.foreach_set("co", shape.astype(np.float32).ravel())
        for at in range(max(frame - 1, first), min(frame + 2, first + len(frames))):
            key.value = float(at == frame)
            key.keyframe_insert("value", frame=at)
    return obj


def cached_object(name, frames, faces, path):
    """Plays (frames, vertices, 3) from frame 1 with a Mesh Cache modifier."""
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, frames.shape[1], 0, 1, len(frames))
    path.write_bytes(header + frames.astype("<f4").tobytes())
    obj = mesh_object(name, frames[0], faces)
    cache = obj.modifiers.new("Cache", "MESH_CACHE")
    cache.cache_format, cache.filepath, cache.frame_start = "PC2", str(path), 1
    return obj
