"""Geometry Nodes modifiers."""

from itertools import pairwise

import bpy


def chain(obj, *kinds):
    """A modifier whose geometry passes through a node of each kind, by its first sockets. Gives the nodes."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    names = ["NodeGroupInput", *(f"GeometryNode{kind}" for kind in kinds), "NodeGroupOutput"]
    nodes = [tree.nodes.new(name) for name in names]
    for before, after in pairwise(nodes):
        tree.links.new(before.outputs[0], after.inputs[0])
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return nodes[1:-1]


def feed(node, socket, kind):
    """A new node of this kind, plugged into an input of `node`."""
    tree = node.id_data
    source = tree.nodes.new(f"GeometryNode{kind}")
    tree.links.new(source.outputs[0], node.inputs[socket])
    return source


def move(obj, offset):
    [node] = chain(obj, "Transform")
    node.inputs["Translation"].default_value = offset
    return node
