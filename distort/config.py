"""Which distortions a dataset gets, how often and how strongly."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from cocoset.plugins import Plugins, added
from cocoset.settings import Settings, Share, Span, check_name, suggesting
from distort.registry import NAMES, PAPER_PERCENT, effect_named

if TYPE_CHECKING:
    from distort.effect import Effect

Scene = Literal["indoor", "outdoor", "unknown"]
Superclass = Literal[
    "free", "still", "carried", "person", "animal", "vehicle", "two_wheeler", "airplane", "board"
]
Name = Annotated[str, AfterValidator(lambda name: name.lower().replace("-", "_")), suggesting(NAMES)]
Speed = Span[Annotated[int, Field(ge=0, le=1000)]]


class ClassMotion(Settings):
    """How `local_motion` treats one class."""

    superclass: Superclass = "free"
    """When it moves, and along which path."""
    speed: Speed | None = None
    """An object as wide as an 800 px picture smears by a third of this. Unset, the superclass's own."""


class DistortConfig(Settings):
    clean_share: Share = 0.2
    """The share of images left as they are. The ratios share out the rest."""
    ratios: dict[Name, Annotated[float, Field(ge=0, le=1e9)]] = Field(default_factory=dict)
    """Weights that replace the paper's percentages, name by name: `{smog: 5, contrast: 0}`."""
    paper_ratios: bool = True
    """False gives every distortion that `ratios` leaves out a weight of 0."""
    stacked_share: Share = 0.017
    """Of the images with a scene-aware distortion, the share that get a second one."""
    only: Name | None = None
    """Give every image exactly this one, whatever its scene."""
    severity: Span[Annotated[int, Field(ge=1, le=5)]] | None = None
    """From 1 (mild) to 5. Unset, each parameter is drawn from the paper's whole range."""
    visibility_m: Span[Annotated[float, Field(gt=0)]] | None = None
    """Metres, for `scattering_fog` and `smog`. Unset, it is fitted to the depth of each scene."""
    classes: dict[str, ClassMotion] = Field(default_factory=dict)
    """How `local_motion` moves your classes: `{forklift: {superclass: vehicle, speed: [10, 30]}}`."""
    default_class: ClassMotion = ClassMotion()
    """The same, for classes that are neither in `classes` nor COCO's."""
    plugins: Plugins = []
    """Python files of yours that add distortions, for `only` and `ratios` to name."""

    @model_validator(mode="after")
    def _something_to_draw(self) -> Self:
        if not any(self.weights().values()):
            raise ValueError("every ratio is 0. Give one a weight, or set clean_share to 1")
        return self

    def weights(self) -> dict[str, float]:
        """In the order that effects stack, which puts those of plugins last."""
        paper = {name: percent * self.paper_ratios for name, percent in PAPER_PERCENT.items()}
        return paper | dict(sorted(self.ratios.items()))

    def effect(self, name: str) -> "Effect":
        if name in NAMES:
            return effect_named(name)
        own: dict[str, Effect] = added(self.plugins, "distortion", NAMES)
        check_name("distortion", name, [*NAMES, *own])
        return own[name]

    def check_names(self) -> None:
        known = [*NAMES, *added(self.plugins, "distortion", NAMES)]
        for name in self.ratios:
            check_name("ratios", name, known)
        if self.only is not None:
            check_name("only", self.only, known)
