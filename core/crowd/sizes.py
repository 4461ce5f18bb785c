"""A walker of another size. It is solved at its body's own, in a world that is scaled the other way."""

from dataclasses import dataclass, replace

from ..arrays import Floats
from ..motion.course import Course
from ..motion.holds import TargetPlaces
from ..motion.plan import Plan
from ..motion.terrain import Terrain


@dataclass(frozen=True, eq=False)
class _ScaledTerrain(Terrain):
    """A view of a ground, so that all sizes share its search trees."""

    world: Terrain
    scale: float

    def heights(self, points: Floats, size: float) -> Floats:
        return self.world.heights(self.scale * points, self.scale * size) / self.scale


def own_course(course: Course, scale: float) -> Course:
    """The course in the units of a body that shows `scale` times as large."""
    if scale == 1:
        return course
    path, ground = course.path, course.terrain
    return replace(
        course,
        path=path and path.scaled(1 / scale),
        terrain=ground and _ScaledTerrain(ground.triangles[:0], ground, scale),
    )


def with_own_targets(plan: Plan, scale: float) -> Plan:
    """With the targets of its holds and looks likewise."""

    def own(target: TargetPlaces) -> TargetPlaces:
        is_in_world = target.carrier is None and target.rides is None
        return replace(target, places=target.places / scale) if is_in_world else target

    holds = tuple(replace(hold, target=own(hold.target)) for hold in plan.holds)
    looks = tuple(replace(look, target=own(look.target)) for look in plan.looks)
    return replace(plan, holds=holds, looks=looks)
