"""Mirror images of mesh clips."""

import numpy as np
import pytest

from support import measures, meshes
from support.surfaces import baked, read, sample


def test_a_mirrored_clip_swaps_its_feet_and_its_turn():
    name = next(name for name in sample("biped").clips if "Turn" in name)
    body, clip = read(sample("biped").faces, Turn=baked("biped", name))
    twin = body.mirrored(clip)
    assert twin.name == "Turn (mirrored)"
    assert np.diff(twin.track.yaw[[0, -1]]) == pytest.approx(-np.diff(clip.track.yaw[[0, -1]]), abs=0.05)
    assert (twin.contacts == clip.contacts[:, ::-1]).mean() > 0.95
    corners = meshes.triangles(sample("biped").faces)
    assert measures.volume_error(twin.poses[5], clip.poses[5], clip.poses[5], corners) < 0.01


def test_a_lopsided_mesh_has_no_mirror():
    walk = baked("biped", "Walk")
    left_hand = np.flatnonzero(sample("biped").vertices[:, 0] > 0.9 * sample("biped").vertices[:, 0].max())
    kept = np.setdiff1d(np.arange(walk.shape[1]), left_hand)
    faces = [np.searchsorted(kept, face) for face in sample("biped").faces if np.isin(face, kept).all()]
    body, clip = read(faces, Walk=walk[:, kept])
    assert body.mirrored(clip) is None
