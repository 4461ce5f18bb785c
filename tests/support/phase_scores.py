"""How well a transfer keeps step with its source, from the evaluated scene."""

from dataclasses import dataclass, field

import bpy
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import hilbert

from bl_ext.user_default.restride import api

from . import cast, evaluated, measures

MEANINGS = ("idle", "walk", "run", "sit", "lie")
GAIT_BOUNDS = [0.1, 0.7]  # the Froude numbers at which a walk and a run begin


def named(paths, starts):
    """Those of `accad-male1`'s files whose codes are among the words of `starts`, such as "B3 C03"."""
    return [path for path in paths if path.stem.split("_")[1] in starts.split()]


def keep_clips(obj, *names):
    """Take all others off its list, and select the first of these."""
    clips = obj.restride.clips
    for name in set(clips.keys()) - set(names):
        clips.remove(clips.find(name))
    obj.restride.clip_index = clips.find(names[0])
    return obj


def froude_numbers(hips, fps, size):
    """(frames,): the hips' speed over the root of gravity times `size`. Both are in centimetres."""
    velocity = gaussian_filter1d(np.gradient(hips[:, :2], axis=0) * fps, fps / 6, axis=0, mode="nearest")
    return np.linalg.norm(velocity, axis=1) / np.sqrt(981 * size)


def froude_classes(hips, fps, size):
    """(frames,): 0 idle, 1 walk, 2 run. The product has no such rule, so it can disagree."""
    return np.digitize(froude_numbers(hips, fps, size), GAIT_BOUNDS)


@dataclass
class Recorded:
    """A character's own clips, each evaluated when first needed. `tips` takes bones' tails for the toes."""

    obj: bpy.types.Object
    tips: bool = False
    centimetres: float = 1.0
    seen: dict = field(default_factory=dict)

    def clip(self, name):
        """Frames at about 30 a second, their rate, and the hips, toes and class on each."""
        if name not in self.seen:
            found = self.obj.restride
            entry, toes = found.clips[name], [leg.toe for leg in found.legs]
            step, (first, last) = max(1, round(entry.fps / 30)), entry.action.frame_range
            frames, fps = np.arange(first, last + 0.5, step), entry.fps / step
            api.play_clip(self.obj, name)
            heads = evaluated.heads(self.obj, frames, [found.hips, *toes])
            classes = froude_classes(heads[:, 0] * self.centimetres, fps, found.size * self.centimetres)
            self.seen[name] = frames, fps, heads[:, 0], heads[:, 1:], classes
        return self.seen[name]

    def meanings(self, name):
        """Frames at about 10 a second, and on each the Froude number and an index into `MEANINGS`, or -1.

        A body at rest with its hips under 60% of their height sits if the line from hips to neck rises by
        over 25 degrees, and else lies. Any other frame with the hips under 80% has no meaning.
        """
        if (name, "meanings") not in self.seen:
            found = self.obj.restride
            entry = found.clips[name]
            step, (first, last) = round(entry.fps / 10), entry.action.frame_range
            frames = np.arange(first, last + 0.5, step)
            api.play_clip(self.obj, name)
            hips, neck = evaluated.heads(self.obj, frames, [found.hips, "Neck"]).swapaxes(0, 1)
            speed = froude_numbers(hips * self.centimetres, entry.fps / step, found.size * self.centimetres)
            gait, height = np.digitize(speed, GAIT_BOUNDS), hips[:, 2] / found.size
            rise = np.degrees(np.arcsin((neck - hips)[:, 2] / np.linalg.norm(neck - hips, axis=1)))
            rests_low = (height < 0.6) & (gait == 0)
            meanings = np.select([height > 0.8, rests_low & (rise > 25), rests_low], [gait, 3, 4], -1)
            self.seen[name, "meanings"] = frames, speed, meanings
        return self.seen[name, "meanings"]

    def classes_at(self, name, at):
        """The Froude class of the clip on each of the frames `at`."""
        frames, *_, classes = self.clip(name)
        return classes[np.rint(np.interp(at, frames, np.arange(len(frames)))).astype(int)]

    def strides(self, name):
        """The left (hind) toe's stride phase on each of `clip`'s frames but the last."""
        frames, fps, hips, toes, _ = self.clip(name)
        if self.tips:
            api.play_clip(self.obj, name)
            toes = evaluated.tails(self.obj, frames, [self.obj.restride.legs[0].toe])
        return measures.stride_phase(measures.plants(toes, hips, fps, self.obj.restride.size)[:, 0], fps)

    def played_classes(self, result):
        """The class of the recorded frame that plays on each frame; in a blend, of its nearer end."""
        classes = []
        for span in result.sources:
            share = np.linspace(0, 1, span.frame_end - span.frame_start + 1)
            if span.into:
                ends = self.classes_at(span.clip, span.clip_start), self.classes_at(span.into, span.clip_end)
                classes.append(np.where(share < 0.5, *ends))
            else:
                classes.append(
                    self.classes_at(span.clip, span.clip_start + share * (span.clip_end - span.clip_start))
                )
        return np.concatenate(classes)


def score_transfers(source, target, clips, **options):
    """The scores, by name, of these clips' transfers all together. Both characters are `Recorded`.

    "walk lock" and "run lock" are `measures.stride_lock` on the frames where the source has that gait.
    "slide" is the speed of planted toes while it moves, in cm/s. "planted" is the share of its walking time
    for which a toe is planted. "agreement" is the share of frames on which both have one Froude class, and
    "agreement by class" is that with the classes weighted alike.
    """
    parts = []
    for clip in clips:
        result = api.transfer(source.obj, target.obj, clip, **options)
        motion = cast.motion(result, tips=target.tips)
        planted, count = motion.planted, len(source.strides(clip))
        parts.append(
            (
                source.strides(clip),
                measures.stride_phase(planted[:, 0], motion.fps)[:count],
                source.clip(clip)[-1][:count],
                target.played_classes(result)[:count],
                planted[:count],
                measures.ground_speed(motion.toes, motion.fps)[:count] * target.centimetres,
            )
        )
    theirs, ours, wanted, played, planted, speeds = (
        np.concatenate(each) for each in zip(*parts, strict=True)
    )
    walks, runs = wanted == 1, (wanted == 2) & ~np.isnan(theirs)
    return {
        "walk lock": measures.stride_lock(theirs[walks], ours[walks]),
        "run lock": measures.stride_lock(theirs[runs], ours[runs]) if runs.any() else np.nan,
        "slide": speeds[planted & (wanted > 0)[:, None]].mean(),
        "planted": planted[walks].mean(),
        "agreement": (wanted == played).mean(),
        "agreement by class": np.mean(
            [(played[wanted == each] == each).mean() for each in np.unique(wanted)]
        ),
    }


def score_phase(character, clips):
    """The share of moving frames on which the phase advances, and the error of its frequency.

    That is a share of the toe's stride frequency: the mean of the medians for walking and for running.
    """
    forward, errors = [], {1: [], 2: []}
    for clip in clips:
        read, (frames, fps, *_, classes) = api.read_phase(character.obj, clip), character.clip(clip)
        forward.append((np.diff(read.phase) > 0)[character.classes_at(clip, read.frames[1:]) > 0])
        strides = np.diff(character.strides(clip)) * fps
        own = np.interp(frames, read.frames, read.frequency)[: len(strides)]
        for each, found in errors.items():
            counted = (np.nan_to_num(strides) > 0) & (classes[: len(strides)] == each)
            found.extend(np.abs(own[counted] / strides[counted] - 1))
    return np.concatenate(forward).mean(), np.mean([np.median(found) for found in errors.values() if found])


def code_histogram(character, codes):
    """(codes,): the share of all the clips' frames in each code, with idle, walk and run weighted alike."""
    counts = np.zeros((3, codes))
    for clip in character.obj.restride.clips.keys():  # noqa: SIM118 (not a dict)
        read = api.read_phase(character.obj, clip)
        np.add.at(counts, (character.classes_at(clip, read.frames), read.code), 1)
    counts = counts[counts.any(axis=1)]
    return (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)


def meaning_histograms(character, codes):
    """Two of (meanings, codes), whose rows sum to 1: by the codes, and by as many bands of speed alone."""
    counts = np.zeros((2, len(MEANINGS), codes))
    for clip in character.obj.restride.clips.keys():  # noqa: SIM118 (not a dict)
        read, (frames, speed, meanings) = api.read_phase(character.obj, clip), character.meanings(clip)
        code = read.code[np.rint(np.interp(frames, read.frames, np.arange(len(read.code)))).astype(int)]
        band = np.digitize(np.sqrt(speed), np.linspace(0, 1.2, codes)[1:])
        for own, groups in zip(counts, (code, band), strict=True):
            np.add.at(own, (meanings[meanings >= 0], groups[meanings >= 0]), 1)
    return counts / counts.sum(axis=2, keepdims=True)


def purity(taught, tested):
    """The mean share of each meaning of `tested` that is in codes which mostly have it in `taught`."""
    best = (taught == taught.max(axis=0)) & (taught > 0)
    return float((tested * best / np.maximum(best.sum(axis=0), 1)).sum(axis=1).mean())


def add_retimed(obj, clip, tempo, name):
    """Add a clip that plays the cycle `clip` at (frames,) times its pace. Gives the laps gone by on each."""
    entry, scene = obj.restride.clips[clip], bpy.context.scene
    (first, last), action = entry.action.frame_range, entry.action.copy()
    laps = np.cumsum(tempo) * entry.fps / scene.render.fps / (last - first)
    for curve in cast.fcurves(action):
        values = [curve.evaluate(frame) for frame in first + laps % 1 * (last - first)]
        curve.keyframe_points.clear()
        curve.keyframe_points.add(len(laps))
        curve.keyframe_points.foreach_set("co", np.column_stack([1 + np.arange(len(laps)), values]).ravel())
        curve.update()
    action.name, action.use_frame_range = name, False
    api.add_clip(obj, action, name=name)
    return laps


def wing_phase(result):
    """(frames,): the phase, in cycles, of the joint that rises and falls the most."""
    heights = evaluated.heads(result.object, evaluated.frames_of(result))[..., 2]
    tip = heights[:, heights.std(axis=0).argmax()]
    return np.angle(hilbert(tip - tip.mean())) / (2 * np.pi)


def playback_rates(result, clip_fps, scene_fps=30):
    """The pace of each span that plays one clip, as a multiple of its recorded pace.

    Spans that wrap round a cycle are left out.
    """
    plain = [span for span in result.sources if not span.into and span.clip_end > span.clip_start]
    return (
        np.array([(s.clip_end - s.clip_start) / (s.frame_end - s.frame_start) for s in plain])
        * scene_fps
        / clip_fps
    )
