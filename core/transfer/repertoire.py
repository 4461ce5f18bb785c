"""A character's clips with their phase tracks and their database, each worked out once and on demand."""

from ..analysis.library import Analysis
from ..motion.body import Body
from ..motion.clip import Clip
from ..steps import Progress, Steps
from .database import MotionDatabase, make_database
from .phase import PhaseTrack, StrideStats, read_phase_track, read_stride_stats
from .style import ClipStyle, UsualStand, read_styles


class Repertoire:
    """The phase is that of the footfalls. A subclass with another phase overrides `phase_track`."""

    def __init__(self, body: Body, styles: dict[Clip, ClipStyle], stats: StrideStats) -> None:
        self.body, self.clips, self.styles, self.stats = body, tuple(styles), styles, stats
        self._phase_tracks: dict[Clip, PhaseTrack] = {}
        self._database: MotionDatabase | None = None

    def phase_track(self, clip: Clip) -> Steps[PhaseTrack]:
        yield Progress("Finding the phase", self.clips.index(clip) / len(self.clips))
        if clip not in self._phase_tracks:
            self._phase_tracks[clip] = read_phase_track(self.body, self.stats, clip, self.styles[clip])
        return self._phase_tracks[clip]

    def phase_tracks(self) -> Steps[list[PhaseTrack]]:
        found = []
        for clip in self.clips:
            found.append((yield from self.phase_track(clip)))
        return found

    def database(self) -> Steps[MotionDatabase]:
        if self._database is None:
            phase_tracks = yield from self.phase_tracks()
            self._database = yield from make_database(self.body, self.stats.stride, phase_tracks)
        return self._database


def read_repertoire(analysis: Analysis, usual: UsualStand | None = None) -> Steps[Repertoire]:
    """Clips of under three rows have no phase, and are left out. For `usual`, see `read_styles`."""
    styles = {clip: style for clip, style in read_styles(analysis, usual).items() if has_phase(clip)}
    return Repertoire(analysis.body, styles, (yield from read_stride_stats(analysis.body, styles)))


def has_phase(clip: Clip) -> bool:
    return clip.last >= 2
