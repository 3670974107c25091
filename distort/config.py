"""Which distortions a dataset gets, how often and how strongly."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from cocoset.settings import Settings, Share, Span
from distort.registry import NAMES, PAPER_PERCENT

Scene = Literal["indoor", "outdoor", "unknown"]
Superclass = Literal[
    "free", "still", "carried", "person", "animal", "vehicle", "two_wheeler", "airplane", "board"
]


def _known(name: str) -> str:
    spelled = name.lower().replace("-", "_")
    if spelled not in NAMES:
        raise ValueError(f"use one of {', '.join(NAMES)}")
    return spelled


Name = Annotated[str, AfterValidator(_known)]
Speed = Span[Annotated[int, Field(ge=0, le=1000)]]


class ClassMotion(Settings):
    """How `local_motion` treats one class."""

    superclass: Superclass = "free"
    speed: Speed | None = None
    """An object as wide as an 800 px picture smears by a third of this. None is the superclass's own."""


class DistortConfig(Settings):
    clean_share: Share = 0.2
    """Images left as they are. The ratios share out the rest."""
    ratios: dict[Name, Annotated[float, Field(ge=0, le=1e9)]] = Field(default_factory=dict)
    """Weights that replace the paper's percentages, name by name."""
    paper_ratios: bool = True
    """False gives every distortion that `ratios` leaves out a weight of 0."""
    stacked_share: Share = 0.017
    """Images with a scene-aware distortion that get a second one: 0.4% of all, at the paper's ratios."""
    only: Name | None = None
    """Give every image exactly this one, whatever its scene."""
    severity: Span[Annotated[int, Field(ge=1, le=5)]] | None = None
    """None draws each parameter from the paper's whole range."""
    visibility_m: Span[Annotated[float, Field(gt=0)]] | None = None
    """For `scattering_fog` and `smog`. None fits it to the depth of each scene."""
    classes: dict[str, ClassMotion] = Field(default_factory=dict)
    default_class: ClassMotion = ClassMotion()
    """For classes that are neither in `classes` nor COCO's."""

    @model_validator(mode="after")
    def _something_to_draw(self) -> Self:
        if not any(self.weights().values()):
            raise ValueError("every ratio is 0. Give one a weight, or set clean_share to 1")
        return self

    def weights(self) -> dict[str, float]:
        return {name: self.ratios.get(name, PAPER_PERCENT[name] * self.paper_ratios) for name in NAMES}
