"""Transfers between the sample characters, without Blender. For `tests/core`."""

from dataclasses import replace
from functools import cache

import numpy as np

from restride.core.adjust.pipeline import adjust
from restride.core.analysis.loops import as_cycle
from restride.core.motion.clip import Clip
from restride.core.motion.course import Course
from restride.core.steps import finish
from restride.core.transfer.planning import TransferOptions, plan_transfer

from . import libraries

FPS = 30


@cache
def repertoire(kind, names=None, scale=1.0, pace=1.0):
    """Of the sample's clips, or only those with these `names`, played `pace` times as fast."""
    body, clips = libraries.skeleton(kind, scale)
    chosen = [clip for name, clip in clips.items() if not names or name in names]
    return libraries.repertoire(body, [replace(clip, fps=clip.fps * pace) for clip in chosen])


def clip_of(source, name):
    return next(clip for clip in source.clips if clip.name == name)


def transfer(source, name, target, **options):
    """The `MatchedPlan`, with its plan adjusted."""
    course = Course(target.body.size, FPS)
    done = finish(plan_transfer(source, clip_of(source, name), target, course, TransferOptions(**options)))
    return replace(done, plan=adjust(done.plan, course))


def played(done):
    return {clip.name for clip in done.plan.clips}


def backwards(clip):
    reverse = {name: getattr(clip, name)[::-1] for name in ("track", "poses", "feet", "contacts")}
    return replace(clip, name="Backwards", **reverse)


def holding(clip, amount):
    """The sample person's clip with one arm raised by `amount` of a wave."""
    wave = libraries.skeleton("biped")[1]["Wave"]
    raised = wave.poses[wave.last // 2] - wave.poses[0]
    return replace(clip, name=f"Holding {amount}", poses=clip.poses + amount * raised)


def retimed(body, cycle, tempo):
    """A clip that plays the `cycle` at (frames,) times its pace, and the laps gone by on each frame."""
    cycle = as_cycle(body, cycle)
    rows = np.cumsum(tempo) * cycle.fps / FPS
    poses, feet = cycle.sample(cycle.poses, rows), cycle.sample(cycle.feet, rows)
    clip = Clip("Take", FPS, cycle.track_at(rows), poses, feet, cycle.contacts_at(rows) > 0.5)
    return clip, rows / cycle.last
