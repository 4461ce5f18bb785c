"""Restride for scripts and the console: `from bl_ext.user_default.restride import api`.

Every job blocks until it is done. `job.steps(...)` gives the same job as a generator of progress.
"""

from .core.errors import RestrideError
from .core.quality import Quality
from .jobs.blending import blend_poses
from .jobs.caching import write_cache
from .jobs.clips import add_clip, add_clips, detect, import_clips, play_clip, propose_scale
from .jobs.live import update_live
from .jobs.loops import join_clips, make_loop
from .jobs.paths import drag_path, draw_path, fit_path, floor_height, follow_path, path_points
from .jobs.samples import add_sample_scene
from .scene.results import Result, Span
from .scene.terrain import ground_tree

__all__ = [
    "Quality",
    "RestrideError",
    "Result",
    "Span",
    "add_clip",
    "add_clips",
    "add_sample_scene",
    "blend_poses",
    "detect",
    "drag_path",
    "draw_path",
    "fit_path",
    "floor_height",
    "follow_path",
    "ground_tree",
    "import_clips",
    "join_clips",
    "make_loop",
    "path_points",
    "play_clip",
    "propose_scale",
    "update_live",
    "write_cache",
]
