"""Each class's superclass and range of speeds: COCO's from the paper, the user's from the config."""

from collections.abc import Iterable
from typing import Literal

from cocoset.dataset import name_key
from distort.config import DistortConfig, Superclass

Activity = Literal["ski", "riding", "sport", "skate", "surf", "other"]
Speeds = tuple[int, int]

_MOVING: dict[Superclass, dict[str, Speeds]] = {
    "vehicle": {"car": (30, 130), "bus": (30, 90), "truck": (30, 90), "train": (50, 100), "boat": (10, 30)},
    "airplane": {"airplane": (80, 900)},
    "two_wheeler": {"motorcycle": (30, 130), "bicycle": (10, 50)},
    "animal": {
        "horse": (20, 90),
        "zebra": (20, 65),
        "bird": (10, 100),
        "giraffe": (10, 60),
        "dog": (10, 50),
        "cat": (10, 50),
        "bear": (10, 50),
        "elephant": (10, 40),
        "sheep": (10, 24),
        "cow": (1, 6),
    },
    "board": {"skis": (30, 60), "snowboard": (30, 60), "surfboard": (10, 30), "skateboard": (10, 20)},
}
_WITHOUT_SPEEDS: dict[Superclass, str] = {
    "person": "person",
    "carried": "backpack, tie, suitcase, handbag, umbrella, wine glass, cup, fork, knife, spoon, bowl, "
    "frisbee, sports ball, kite, baseball bat, baseball glove, tennis racket, banana, apple, sandwich, "
    "orange, hot dog, pizza, donut, cake, cell phone, mouse, remote, book, scissors, teddy bear, "
    "hair drier, toothbrush",
    "still": "traffic light, fire hydrant, stop sign, parking meter, bench, bottle, broccoli, carrot, chair, "
    "couch, potted plant, bed, dining table, toilet, tv, laptop, keyboard, microwave, oven, toaster, sink, "
    "refrigerator, clock, vase",
}
COCO_CLASSES: dict[str, tuple[Superclass, Speeds | None]] = {
    **{name: (kind, speeds) for kind, members in _MOVING.items() for name, speeds in members.items()},
    **{name: (kind, None) for kind, names in _WITHOUT_SPEEDS.items() for name in names.split(", ")},
}

_USUAL_SPEEDS: dict[Superclass, Speeds] = {
    "vehicle": (30, 90),
    "airplane": (80, 900),
    "two_wheeler": (10, 50),
    "animal": (10, 50),
    "board": (10, 30),
}
FREE_SPEEDS = (20, 60)

ACTIVITIES: dict[str, Activity] = {
    "skis": "ski",
    "snowboard": "ski",
    "horse": "riding",
    "elephant": "riding",
    "sports ball": "sport",
    "frisbee": "sport",
    "baseball bat": "sport",
    "baseball glove": "sport",
    "tennis racket": "sport",
    "skateboard": "skate",
    "surfboard": "surf",
}


def plain(name: str) -> str:
    return name_key(name.replace("_", " ").replace("-", " "))


def activity_of(names: Iterable[str]) -> Activity:
    """The last object that tells of one decides."""
    told: list[Activity] = ["other", *(ACTIVITIES[name] for name in map(plain, names) if name in ACTIVITIES)]
    return told[-1]


def classify(name: str, config: DistortConfig) -> tuple[Superclass, Speeds | None]:
    """Speeds are None for a person, whose range depends on the scene."""
    name = plain(name)
    given = next((entry for key, entry in config.classes.items() if plain(key) == name), None)
    if given is None and name in COCO_CLASSES:
        superclass, speeds = COCO_CLASSES[name]
    else:
        entry = given or config.default_class
        superclass, speeds = entry.superclass, entry.speed
    if speeds is None and superclass != "person":
        speeds = _USUAL_SPEEDS.get(superclass, FREE_SPEEDS)
    return superclass, speeds
