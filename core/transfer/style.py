"""What a clip does on every row, by the analysis of its library, and how plainly it does it."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..analysis.acts.beats import BEAT, find_gestures
from ..analysis.acts.leaps import LEAP_LABELS, read_leaps
from ..analysis.acts.postures import POSTURE_LABELS, PostureKind, UprightPose, read_postures
from ..analysis.behaviours import plain_label
from ..analysis.gaits import GAITS, Gait
from ..analysis.kinematics import STRIDE
from ..analysis.library import Analysis
from ..analysis.names import names_a_fall
from ..analysis.travel import travel_of
from ..arrays import Flags, Floats, Ints
from ..maths.rotations import norm
from ..maths.signals import rate_of, smooth
from ..motion.clip import Clip
from .sampling import nearest

ODD_STAND = 0.06  # body sizes of style distance, for each factor of e in a stand's `Behaviour.oddness`
FARTHEST_STYLE = 0.6  # body sizes. Without a limit an odd clip would never play, even with nothing else
RESTLESS_SPEED = 0.09  # body sizes a second: the root mean square speed of a restless body's points
ABOVE_CALM = 1.5  # times that of the body's plain stand, if that is more
SWIMMING_SPEED = 0.5  # body sizes a second, likewise
JITTER = 0.05  # seconds of smoothing, without which a capture's noise would pass for restlessness


class UsualStand(NamedTuple):
    """What a body's postures and its restlessness are judged against."""

    upright: UprightPose
    calm: float  # see `_calm_speed`


class ClipStyle(NamedTuple):
    """All arrays are (rows,)."""

    gait: Ints
    distance: Floats  # of the mean pose over a stride from the plain one of its posture, in body sizes
    posture: Ints  # a `PostureKind`
    air: Floats  # in a leap, the height of the lowest foot in body sizes; else 0
    restless: Flags  # busier than the body's plain stand
    reserved: Flags  # plays only when it is asked for by name
    named: dict[str, Flags]  # the clip's own name, and its behaviours other than the three gaits
    may_beat: Flags  # False where the user has labelled it as a gait
    called_beat: Flags  # by the user's label
    is_gesture: bool  # see `find_gestures`
    usual: UsualStand  # the same for all of a library


def read_styles(analysis: Analysis, usual: UsualStand | None = None) -> dict[Clip, ClipStyle]:
    """`usual` is that of the body's library, if these clips are not that library."""
    body, nodes, behaviours = analysis.body, analysis.nodes, analysis.behaviours
    at_rows, postures = {}, np.zeros(len(nodes), int)
    upright = usual.upright if usual else analysis.upright
    detected = {clip: read_postures(body, clip, upright) for clip in analysis.clips}
    dying = np.array([names_a_fall(clip.first_name or clip.name) for clip in nodes.clips])
    for index, clip in enumerate(analysis.clips):
        ticks = nearest(np.arange(clip.last + 1) / nodes.spacing[index], nodes.counts[index])
        if nodes.clips[index].cyclic and _swims(analysis, clip):
            detected[clip][:] = PostureKind.STAND
        if dying[index]:
            detected[clip] = _falling(detected[clip])
        at_rows[clip], own = nodes.first[index] + ticks, nodes.clip == index
        postures[own] = detected[clip][nearest(nodes.row[own], clip.last + 1)]

    def labelled(*names: str) -> Flags:
        found = [behaviours.named[name].members for name in names if name in behaviours.named]
        return behaviours.labelled & np.any(found, axis=0)

    overruled = labelled(*GAITS, *POSTURE_LABELS)
    postures[labelled(*GAITS)] = PostureKind.STAND
    for label, posture in POSTURE_LABELS.items():
        postures[labelled(label)] = posture
    reserved = behaviours.labelled & ~overruled & ~labelled(BEAT, *LEAP_LABELS)
    # A body lies down as it dies only if it has no other way to lie, and never sits down so.
    dying = dying[nodes.clip] & ~behaviours.labelled
    lies_otherwise = ((postures == PostureKind.LIE) & ~dying & ~reserved).any()
    reserved |= dying & (lies_otherwise | (postures == PostureKind.SIT))
    distance, idle_loops = _style_distance(analysis, postures, overruled), _idle_loops(analysis, postures)
    usual = usual or UsualStand(upright, _calm_speed(analysis, idle_loops))
    striding = np.isin(behaviours.gait, (Gait.WALK, Gait.RUN)) & ~labelled(*LEAP_LABELS)

    styles, gestures = {}, dict(zip(analysis.clips, find_gestures(body, analysis.clips), strict=True))
    for clip, own in at_rows.items():
        air = read_leaps(body, clip, upright, striding[own], bool(nodes.cyclic[own[0]]))
        named = {plain_label(clip.name): np.ones(len(own), bool)}
        named = {name: rows for name, rows in named.items() if name not in behaviours.named}
        for name, behaviour in behaviours.named.items():
            if name not in GAITS and behaviour.members[own].any():
                named[name] = behaviour.members[own]
        styles[clip] = ClipStyle(
            gait=np.full(len(own), Gait.IDLE) if clip in idle_loops else behaviours.gait[own],
            distance=distance[own] * (clip not in idle_loops),
            posture=np.where(overruled[own], postures[own], detected[clip]),
            air=air * ~labelled(*GAITS)[own],
            restless=_pose_speed(analysis, clip) > max(RESTLESS_SPEED, ABOVE_CALM * usual.calm),
            reserved=reserved[own],
            named=named,
            may_beat=~labelled(*GAITS)[own],
            called_beat=labelled(BEAT)[own],
            is_gesture=bool(gestures[clip]),
            usual=usual,
        )
    return styles


def _pose_speed(analysis: Analysis, clip: Clip) -> Floats:
    """(rows,): the root mean square speed of the body's points over about a stride, in body sizes."""

    def measure() -> Floats:
        speed = norm(rate_of(smooth(analysis.body.features(clip), JITTER * clip.fps), clip.fps))
        return gaussian_filter1d(speed, STRIDE / 3 * clip.fps)

    return clip.remembered("pose speed", measure)


def _swims(analysis: Analysis, clip: Clip) -> bool:
    """Whether a cycle works hard throughout and gets nowhere. However low it is, it does not rest there."""
    is_busy = _pose_speed(analysis, clip).min() > SWIMMING_SPEED
    return bool(is_busy and not travel_of(clip, analysis.body.size).moving.any())


def _falling(postures: Ints) -> Ints:
    """The postures of a fall, with no sitting: a body only sinks to its knees on the way to the floor."""
    postures, sinking = postures.copy(), np.flatnonzero(postures == PostureKind.SIT)
    if (postures[0], postures[-1]) == (PostureKind.STAND, PostureKind.LIE):
        first_half, second_half = np.array_split(sinking, 2)
        postures[first_half], postures[second_half] = PostureKind.STAND, PostureKind.LIE
    return postures


def _plain_stands(analysis: Analysis) -> Flags:
    """(nodes,): the idle ones that are not odd or, if all are, the least odd."""
    if not (idle := analysis.behaviours.named.get(GAITS[Gait.IDLE])):
        return np.zeros(len(analysis.nodes), bool)
    return idle.members & (idle.oddness <= max(1, idle.oddness[idle.members].min()))


def _idle_loops(analysis: Analysis, postures: Ints) -> list[Clip]:
    """The cycles that are the body's plain stand. They are so throughout, however lively a part of one is."""
    nodes, behaviours, plain = analysis.nodes, analysis.behaviours, _plain_stands(analysis)
    stands = np.isin(behaviours.gait, (Gait.IDLE, Gait.OTHER)) & (postures == PostureKind.STAND)
    stands &= plain | ~behaviours.labelled
    mostly = np.bincount(nodes.clip, plain) > nodes.counts / 2
    is_loop = mostly & (np.bincount(nodes.clip, stands & nodes.cyclic) == nodes.counts)
    return [analysis.clips[index] for index in np.flatnonzero(is_loop)]


def _calm_speed(analysis: Analysis, idle_loops: list[Clip]) -> float:
    """The `_pose_speed` of the plain stand: the most in its calmest loop, or else the usual; 0 with none."""
    if idle_loops:
        return min(float(_pose_speed(analysis, clip).max()) for clip in idle_loops)
    if not (plain := _plain_stands(analysis)).any():
        return 0.0
    speeds = analysis.nodes.each(lambda clip, rows: clip.sample(_pose_speed(analysis, clip), rows))
    return float(np.median(speeds[plain]))


def _style_distance(analysis: Analysis, postures: Ints, preferred: Flags) -> Floats:
    """(nodes,): how far each one's mean pose over a stride is from the plain pose, in body sizes.

    That is the median pose of the walks, or else of the next gait that there is. Sitting and lying each have
    a plain pose of their own.
    """
    nodes, behaviours, gait = analysis.nodes, analysis.behaviours, analysis.behaviours.gait
    features = nodes.each(lambda clip, rows: clip.sample(analysis.body.features(clip), rows))
    mean_pose = nodes.averaged(features, STRIDE)
    plain = next(each for each in (Gait.WALK, Gait.RUN, Gait.IDLE, Gait.OTHER) if each in gait)
    distance = norm(mean_pose - np.median(mean_pose[gait == plain], axis=0))
    # Stands are judged by their oddness too. The commonest may not be plain: in a game, most hold a weapon.
    if idle := behaviours.named.get(GAITS[Gait.IDLE]):
        standing = gait == Gait.IDLE
        distance[standing] += ODD_STAND * np.log(np.maximum(idle.oddness[standing], 1))
    for posture in (PostureKind.SIT, PostureKind.LIE):
        if (own := postures == posture).any():
            examples = own & preferred if (own & preferred).any() else own
            distance[own] = norm(mean_pose[own] - np.median(mean_pose[examples], axis=0))
    distance[preferred] = 0
    return np.minimum(distance, FARTHEST_STYLE)
