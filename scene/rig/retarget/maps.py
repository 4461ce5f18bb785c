"""A bone map: which chain of a source's skeleton moves which of the character's."""

import json
from dataclasses import dataclass, field

from bpy.types import Armature, Object

from ....core.bodies.skeleton.retarget.figure import Ends, chain_names
from ....core.bodies.skeleton.retarget.origins import SourceSkeleton
from ....core.bodies.skeleton.retarget.retargeting import Retargeting
from ...properties.retarget import bone_maps, own_ends
from ...properties.rows import Group, Owner, rows, set_rows, store
from .stored import store_skeleton, stored_skeleton


@dataclass(frozen=True, eq=False)
class BoneMap:
    holder: Armature
    skeleton: SourceSkeleton
    # The user's corrections on each side, by the chain's name. All else is detected.
    theirs: dict[str, Ends] = field(default_factory=dict)
    own: dict[str, Ends] = field(default_factory=dict)
    has_new_survey: bool = False  # which the holder does not have yet


def read_map(entry: Group) -> BoneMap:
    """A correction whose bones have been deleted is left out."""
    chains, names = rows(entry.chains), {"", *entry.id_data.pose.bones.keys()}
    own = {row.name: Ends(*own_ends(entry, row)) for row in chains if row.use_own}
    return BoneMap(
        entry.skeleton,
        stored_skeleton(entry.skeleton, entry.name),
        {row.name: Ends(row.source_top, row.source_end) for row in chains if row.use_source},
        {name: ends for name, ends in own.items() if names.issuperset(ends)},
    )


def read_maps(obj: Object) -> list[BoneMap]:
    return [read_map(entry) for entry in bone_maps(obj) if entry.skeleton]


def store_map(obj: Owner, bone_map: BoneMap, retargeting: Retargeting) -> None:
    entry = next((each for each in bone_maps(obj) if each.skeleton == bone_map.holder), None)
    if entry is None:
        entry = obj.restride_retarget.maps.add()
        store(entry, name=bone_map.skeleton.name, skeleton=bone_map.holder)
    if bone_map.has_new_survey:
        store_skeleton(bone_map.holder, bone_map.skeleton)
    store(entry, bones=json.dumps(obj.pose.bones.keys()))
    chains = []
    for name in chain_names(len(retargeting.target.legs)):
        theirs, own = retargeting.source.ends(name), retargeting.target.ends(name)
        chains.append(
            {"name": name, "source_top": theirs.top, "source_end": theirs.end, "top": own.top, "end": own.end}
            | {"use_source": name in bone_map.theirs, "use_own": name in bone_map.own}
        )
    set_rows(entry.chains, chains)
