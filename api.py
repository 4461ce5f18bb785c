"""Restride for scripts and the console: `from bl_ext.user_default.restride import api`.

Every job blocks until it is done. `job.steps(...)` gives the same job as a generator of progress.
"""

from .core.errors import RestrideError
from .core.graph.build.report import GraphReport
from .core.motion.cues import UnmetCue, UnmetCueError
from .core.motion.quality import Quality
from .jobs.anatomy import reset_parts, set_part
from .jobs.animating import animate
from .jobs.clips import add_actions, add_basic_clips, add_clip, add_clips, detect, play_clip, retarget
from .jobs.crowd import scatter_crowd, synthesize_crowd, update_crowd
from .jobs.cues import listed_request
from .jobs.graph import build_graph, label_clip
from .jobs.importing import import_clips, propose_scale
from .jobs.layers import add_look, add_tweak_layer, add_upper_body, remove_tweak_layer
from .jobs.live import new_take, update_live
from .jobs.loops import ExportedLoop, export_loops, join_clips, list_loops, make_loop
from .jobs.manifold import (
    ManifoldReport,
    forget_manifold,
    install_torch,
    installing,
    learn_manifold,
    learning,
)
from .jobs.meshes import blend_poses, write_cache
from .jobs.notes import lock_range, move_step, step_at
from .jobs.paths import drag_path, draw_lane, draw_path, fit_path, floor_height, follow_path, path_points
from .jobs.results import add_hold, export_result, keep_as_strip, reduce_keys
from .jobs.retargeting import map_chain, redo_clips
from .jobs.retrieval import ClipPhase, read_phase, retrieve
from .jobs.rigging import rig_objects
from .jobs.routing import route_round
from .jobs.samples import add_sample_scene
from .jobs.survey import survey_clips
from .jobs.synthesis import ban_transition, pin_pose, synthesize
from .jobs.takes import split_takes
from .jobs.taking_out import take_out
from .jobs.transfer import PhaseResult, transfer
from .scene.results import Result, Span
from .scene.rig.building import add_root_bone
from .scene.rig.renaming import rename_keys
from .scene.terrain import ground_tree

__all__ = [
    "ClipPhase",
    "ExportedLoop",
    "GraphReport",
    "ManifoldReport",
    "PhaseResult",
    "Quality",
    "RestrideError",
    "Result",
    "Span",
    "UnmetCue",
    "UnmetCueError",
    "add_actions",
    "add_basic_clips",
    "add_clip",
    "add_clips",
    "add_hold",
    "add_look",
    "add_root_bone",
    "add_sample_scene",
    "add_tweak_layer",
    "add_upper_body",
    "animate",
    "ban_transition",
    "blend_poses",
    "build_graph",
    "detect",
    "drag_path",
    "draw_lane",
    "draw_path",
    "export_loops",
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
    "lock_range",
    "make_loop",
    "map_chain",
    "move_step",
    "new_take",
    "path_points",
    "pin_pose",
    "play_clip",
    "propose_scale",
    "read_phase",
    "redo_clips",
    "reduce_keys",
    "remove_tweak_layer",
    "rename_keys",
    "reset_parts",
    "retarget",
    "retrieve",
    "rig_objects",
    "route_round",
    "scatter_crowd",
    "set_part",
    "split_takes",
    "step_at",
    "survey_clips",
    "synthesize",
    "synthesize_crowd",
    "take_out",
    "transfer",
    "update_crowd",
    "update_live",
    "write_cache",
]
