"""Travel for a clip that has no steps to give it any: that of a snake, a hopper or a flyer."""

from dataclasses import replace

import numpy as np

from ..analysis.loops import as_cycle
from ..arrays import Floats
from ..maths.rotations import turned
from ..maths.signals import running_sum, smoothstep
from ..motion.body import Body
from ..motion.clip import Clip, Track

HOP = 0.1  # body sizes: a body whose lowest point rises by this, and comes back to rest, hops
RESTING, LEAST_REST = 0.1, 0.2  # a hopper is under this share of a hop's height, for this share of the time
TAKE_OFF, SPEEDING_UP = RESTING / 2, 3 * RESTING  # of that height: where travel begins, and over how much


def gliding(body: Body, clip: Clip, speed: float) -> Clip:
    """The clip as a cycle, going the way it faces at this mean speed. A hopper goes only while it is up."""
    clip = as_cycle(body, clip)
    heights = body.underside(clip)
    heights = (heights[1:] + heights[:-1]) / 2 - heights.min()
    shares: Floats = np.ones(clip.last)
    top = heights.max(initial=0)
    if top > HOP * body.size and (heights < RESTING * top).mean() > LEAST_REST:
        shares = smoothstep((heights / top - TAKE_OFF) / SPEEDING_UP)
    ahead = running_sum(shares / shares.mean()) * speed / clip.fps
    travel = turned(ahead[:, None] * [1, 0, 0], float(clip.track.yaw.mean()))
    track = Track(clip.track.position + travel, clip.track.yaw)
    return replace(clip, track=track, contacts=np.zeros_like(clip.contacts), on_treadmill=True, glides=True)
