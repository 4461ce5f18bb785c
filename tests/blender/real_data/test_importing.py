"""Real libraries, each clip of which is one take."""

import pytest

from bl_ext.user_default.restride import api


@pytest.mark.parametrize(
    ("files", "walk"),
    [("accad-male1/*.bvh", "Male1_B3_Walk"), ("rigs/Knight.glb", "Walking_A")],
)
def test_a_library_is_not_split_and_starts_on_its_walk(data, files, walk):
    settings = api.import_clips(sorted(data.glob(files))).restride
    assert [clip.name for clip in settings.clips if clip.use_frames] == []
    assert settings.clips[settings.clip_index].name.startswith(walk)
