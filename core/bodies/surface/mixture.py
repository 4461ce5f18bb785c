"""A plan's poses as weighted sums of fewer poses, so that what plays many times is worked out once.

A frame between two rows is a sum of rows. A transition that comes again is the straight mix of its two
sides, plus what the true blend added to that mix the first time.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...arrays import Floats, Ints
from ...maths.signals import cubic_taps, interpolate
from ...motion.plan import Plan

SAME_MOMENT = 0.01  # seconds: a transition is an earlier one if both its sides stay this near to that one's
MOST_PARTS = 0.7  # of the frames: more save little time, and their closer tolerance costs shape keys
LEAST_BLENDS = 4  # frames that a transition must have to stand for a later one


@dataclass(frozen=True)
class Mixture:
    """The *parts* are some rows of the clips, followed by some frames of the plan."""

    rows: Ints  # (rows, 2): an index into the plan's clips, and a row of that clip
    frames: Ints
    shares: sparse.csr_matrix  # (the plan's frames, parts): a frame's shares add up to one
    gain: float  # how many times the parts' errors a frame's can be, outside transitions


def mixture_of(plan: Plan) -> Mixture:
    count, firsts = len(plan), np.cumsum([0, *(clip.last + 1 for clip in plan.clips)])
    leaving, arriving = (_row_shares(plan, side, firsts) for side in (0, 1))
    straight = sparse.diags(1 - plan.weight) @ leaving + sparse.diags(plan.weight) @ arriving
    blended, repeats = _repeats(plan)
    of_rows = (straight - repeats @ straight[blended]).tocsr()
    of_rows.data[np.abs(of_rows.data) < 1e-6] = 0
    of_rows.eliminate_zeros()
    used = np.unique(of_rows.indices)
    if len(used) + len(blended) > MOST_PARTS * count:
        return Mixture(np.zeros((0, 2), int), np.arange(count), sparse.identity(count, format="csr"), 1.0)
    clip = np.searchsorted(firsts, used, side="right") - 1
    gain = np.asarray(abs(of_rows[plan.weight == 0]).sum(axis=1)).max(initial=1)
    shares = sparse.hstack([of_rows[:, used], repeats], format="csr")
    return Mixture(np.column_stack([clip, used - firsts[clip]]), blended, shares, float(gain))


def _row_shares(plan: Plan, side: int, firsts: Ints) -> sparse.csr_matrix:
    """(frames, the rows of all its clips): one side's sampling. `firsts` are where each clip's rows begin."""
    columns, shares = np.empty((len(plan), 4), int), np.empty((len(plan), 4))
    for index, clip in enumerate(plan.clips):
        own = plan.clip[:, side] == index
        taps, shares[own] = cubic_taps(plan.row[own, side], clip.last + 1, clip.cyclic)
        columns[own] = firsts[index] + taps
    frames = np.repeat(np.arange(len(plan)), 4)
    return sparse.csr_matrix((shares.ravel(), (frames, columns.ravel())), shape=(len(plan), firsts[-1]))


def _repeats(plan: Plan) -> tuple[Ints, sparse.csr_matrix]:
    """The frames of each transition's first play, and a (frames, those) matrix of shares.

    A frame's row says how much it takes of what each of those frames adds to its straight mix.
    """
    blending = np.flatnonzero(plan.weight > 0)
    originals, entries = list[Ints](), [np.zeros((3, 0))]
    for own in filter(len, np.split(blending, np.flatnonzero(np.diff(plan.piece[blending])) + 1)):
        original = next((each for each in originals if _is_same(plan, each, own)), None)
        if original is None:
            originals.append(own)
            entries.append(np.array([own, own, np.ones(len(own))]))
            continue
        # At either end of a blend nothing is added.
        knots, alone = np.r_[0, plan.weight[original], 1], np.eye(len(original) + 2)[:, 1:-1]
        shares = interpolate(plan.weight[own], knots, alone)
        frame, knot = np.nonzero(shares)
        entries.append(np.array([own[frame], original[knot], shares[frame, knot]]))
    blended, (frames, sources, shares) = np.concatenate([blending[:0], *originals]), np.hstack(entries)
    places = frames.astype(int), np.searchsorted(blended, sources)
    return blended, sparse.csr_matrix((shares, places), shape=(len(plan), len(blended)))


def _is_same(plan: Plan, original: Ints, frames: Ints) -> bool:
    """Whether `frames` blend the same rows as those of `original` do, at the same weights."""
    if len(original) < LEAST_BLENDS or (plan.clip[original[0]] != plan.clip[frames[0]]).any():
        return False
    known, weights = plan.weight[original], plan.weight[frames]
    # It must go all the way, or what lies beyond its ends would be missing.
    step = np.diff(known).max()
    if np.diff(known).min() <= 0 or known[0] > step or known[-1] < 1 - step:
        return False
    within = (weights >= known[0]) & (weights <= known[-1])
    expected = interpolate(_elapsed(weights[within]), _elapsed(known), plan.row[original])
    gaps = expected - plan.row[frames[within]]
    for clip, gap in zip((plan.clips[index] for index in plan.clip[frames[0]]), gaps.T, strict=True):
        rows = (gap + clip.last / 2) % clip.last - clip.last / 2 if clip.cyclic else gap
        if not len(rows) or np.abs(rows).max() > SAME_MOMENT * clip.fps:
            return False
    return True


def _elapsed(weights: Floats) -> Floats:
    """The shares of a transition's time, along which its rows run on evenly: the inverse of `smoothstep`."""
    return 0.5 + np.sin(np.arcsin(2 * weights - 1) / 3)
