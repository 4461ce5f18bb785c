"""The sample characters as Blender objects."""

import bpy
import numpy as np
from bpy.types import Object

from ..core.samples import Sample
from ..core.steps import Steps
from .blocks import compat
from .clips import ClipSource, entry_for
from .properties.rows import store
from .rig.building import new_action, new_armature
from .staging import link, made


def sample_mesh(sample: Sample, name: str, scale: float) -> Object:
    mesh = made(bpy.data.meshes.new(name))
    mesh.from_pydata((scale * sample.vertices).tolist(), [], sample.faces)
    for colour in sample.colours:
        material = made(bpy.data.materials.new(sample.name))
        store(material, diffuse_color=colour)
        for node in material.node_tree.nodes if material.node_tree else ():
            if node.type == "BSDF_PRINCIPLED":
                store(node.inputs["Base Color"], default_value=colour)
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", sample.face_colours.astype(np.int32))
    mesh.shade_smooth()
    obj = made(bpy.data.objects.new(name, mesh))
    link(obj)
    return obj


def sample_rig(sample: Sample, scale: float) -> Steps[Object]:
    """A skinned armature with the sample's clips on its list."""
    factors = np.ones((4, 4))  # element by element, it scales only a matrix's translation
    factors[:3, 3] = scale
    rig = new_armature(
        sample.name, sample.bones, sample.parents, factors * sample.rest, scale * sample.lengths
    )
    rig.data.display_type = "STICK"
    skin = sample_mesh(sample, f"{sample.name} Skin", scale)
    skin.parent = rig
    store(skin.modifiers.new("Armature", "ARMATURE"), object=rig)
    for bone, weights in zip(sample.bones, sample.weights.T, strict=True):
        group = skin.vertex_groups.new(name=bone)
        for vertex in np.flatnonzero(weights).tolist():
            group.add([vertex], weights[vertex], "REPLACE")
    order = [sample.bones.index(bone.name) for bone in rig.pose.bones]
    for name, poses in sample.clips.items():
        matrices = factors * poses[:, order]
        action = yield from new_action(rig, f"{sample.name} {name}", len(poses), matrices.__getitem__)
        entry_for(rig, ClipSource(name, sample.fps, action, compat.slots(action)[0]))
    return rig
