"""The wait for a take, against version 0.1.0: the first from a library, and the next after one more clip.

It runs on both versions, so it times only the public calls.
"""

import harness
from bl_ext.user_default.restride import api
from support import curves, session

AGAINST = "05f7240"
WALK_RUN_WALK = [(0, "walk"), (1 / 3, "run"), (2 / 3, "walk")]
# Each library's folder, a curve's length in its units, and a clip of middling length that is added last.
LIBRARIES = {
    "ACCAD": ("accad-male1", 5000, "Male1_B3_Walk"),
    "The dog": ("dog-mann", 2300, "D1_006_KAN01_002"),
}


def takes(name, files, length, last):
    session.reset()
    obj, curve = api.import_clips([file for file in files if file.stem != last]), curves.s_curve(length)
    [added] = [file for file in files if file.stem == last]

    def take():
        api.synthesize(obj, curve, behaviours=WALK_RUN_WALK)

    seconds, megabytes = harness.once(take)
    harness.compare("First take", name, seconds, times=3)
    harness.compare("First take", name, megabytes, unit="MB", times=1)
    adding, _ = harness.once(lambda: api.add_clip(obj, added))
    seconds, _ = harness.once(take)
    harness.compare("Take after one more clip", name, seconds, times=8)
    harness.compare("Adding that clip, and the take", name, adding + seconds)
    if not harness.is_earlier():
        check_against_a_first_take(obj, take)


def check_against_a_first_take(obj, take):
    from support import cast

    warm = cast.key_values(obj.animation_data.action)
    cast.forget()
    obj.restride_graph.pop("graph", None)
    take()
    assert cast.key_values(obj.animation_data.action) == warm


if data := harness.data():
    for name, (folder, length, last) in LIBRARIES.items():
        takes(name, sorted((data / folder).glob("*.bvh")), length, last)
