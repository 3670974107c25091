"""Objects that move as one: a bag with its owner, and the owner with the bicycle."""

from collections.abc import Sequence

from distort.motion.classes import ACTIVITIES, Activity, plain
from distort.motion.movers import Motion, Mover
from distort.pixels import overlap


def inherited(movers: Sequence[Mover], activity: Activity) -> list[tuple[Mover, Motion | None]]:
    """Each object with the motion at the top of its chain. Links only point upwards, so chains end."""

    def motion(child: Mover) -> Motion | None:
        if child.superclass not in ("carried", "person"):
            return child.motion
        bonds = {parent: _bond(child, parent, activity) for parent in movers if parent is not child}
        best = max(bonds, key=bonds.__getitem__, default=None)
        return motion(best) if best and bonds[best] else child.motion

    return [(mover, motion(mover)) for mover in movers]


def _bond(child: Mover, parent: Mover, activity: Activity) -> float:
    """The boxes' IoU if the child goes with this parent, or else 0."""
    shared = overlap(child.region.window, parent.region.window)
    if shared is None or parent.superclass == "carried":
        return 0
    common = child.region.mask[shared[0]].size
    areas = child.region.mask.size, parent.region.mask.size
    iou, iom = common / (sum(areas) - common), common / min(areas)
    name = plain(parent.region.name)

    def near(tolerance: float) -> bool:
        return abs(child.region.depth - parent.region.depth) < tolerance * parent.region.depth

    if activity in ("other", "sport"):
        if child.superclass == "carried":
            linked = (parent.superclass == "person" or name == "dog") and (
                iou > 0.2 or (iou > 0.01 and near(0.1))
            )
        elif parent.superclass == "two_wheeler":
            linked = iou > 0.2
        else:
            linked = parent.superclass == "vehicle" and iom > 0.7 and near(0.1)
    elif child.superclass == "person" and parent.superclass != "person" and ACTIVITIES.get(name) == activity:
        linked = {
            "skate": iom > 0.2 and near(0.2),
            "ski": iou > 0.01 or near(0.1),
            "surf": iou > 0.05 or near(0.1),
            "riding": iou > 0.1,
        }[activity]
    else:
        linked = False
    return iou if linked else 0
