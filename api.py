"""Restride for scripts and the console: `from bl_ext.user_default.restride import api`.

Every job blocks until it is done. `job.steps(...)` gives the same job as a generator of progress.
"""

from .core.errors import RestrideError
from .core.graph.report import GraphReport
from .core.quality import Quality
from .jobs.blending import blend_poses
from .jobs.caching import write_cache
from .jobs.clips import add_actions, add_clip, add_clips, detect, import_clips, play_clip, propose_scale
from .jobs.crowd import synthesize_crowd
from .jobs.finishing import add_hold, keep_as_strip, reduce_keys
from .jobs.graph import build_graph, label_clip
from .jobs.graph_requests import listed_request
from .jobs.graph_search import synthesize
from .jobs.graph_steering import ban_transition, pin_pose
from .jobs.live import new_take, update_live
from .jobs.loops import join_clips, list_loops, make_loop
from .jobs.manifold import (
    ManifoldReport,
    forget_manifold,
    install_torch,
    installing,
    learn_manifold,
    learning,
)
from .jobs.models import export_result
from .jobs.paths import drag_path, draw_path, fit_path, floor_height, follow_path, path_points
from .jobs.samples import add_sample_scene
from .jobs.transfer import ClipPhase, PhaseResult, read_phase, retrieve, transfer
from .scene.results import Result, Span
from .scene.rig.building import add_root_bone
from .scene.rig.renaming import rename_keys
from .scene.terrain import ground_tree

__all__ = [
    "ClipPhase",
    "GraphReport",
    "ManifoldReport",
    "PhaseResult",
    "Quality",
    "RestrideError",
    "Result",
    "Span",
    "add_actions",
    "add_clip",
    "add_clips",
    "add_hold",
    "add_root_bone",
    "add_sample_scene",
    "ban_transition",
    "blend_poses",
    "build_graph",
    "detect",
    "drag_path",
    "draw_path",
    "export_result",
    "fit_path",
    "floor_height",
    "follow_path",
    "forget_manifold",
    "ground_tree",
    "import_clips",
    "install_torch",
    "installing",
    "join_clips",
    "keep_as_strip",
    "label_clip",
    "learn_manifold",
    "learning",
    "list_loops",
    "listed_request",
    "make_loop",
    "new_take",
    "path_points",
    "pin_pose",
    "play_clip",
    "propose_scale",
    "read_phase",
    "reduce_keys",
    "rename_keys",
    "retrieve",
    "synthesize",
    "synthesize_crowd",
    "transfer",
    "update_live",
    "write_cache",
]
