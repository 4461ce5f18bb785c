"""The adjustments, in order. Each takes a plan and its course, and gives a plan. A new one joins the list."""

from ..motion.course import Course
from ..motion.plan import Plan
from .balance import balance
from .bending import bend, warn_of_stretch
from .heights import keep_jump_arcs, level_unbent
from .slopes import drape, pitch_to_slope

ADJUSTMENTS = (level_unbent, bend, warn_of_stretch, keep_jump_arcs, drape, pitch_to_slope, balance)


def adjust(plan: Plan, course: Course) -> Plan:
    for adjustment in ADJUSTMENTS:
        plan = adjustment(plan, course)
    return plan
