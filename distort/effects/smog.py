"""Fine particles, which dim blue more than red and absorb enough to turn the air brown."""

from cocoset.images import Picture
from cocoset.settings import Share
from distort.atmosphere import draw_visibility, scattered
from distort.context import Context
from distort.effect import Amount, Draw, Effect, Parameters, Positive

WAVELENGTHS_NM = (610, 550, 465)


def sample(draw: Draw) -> Parameters:
    visibility = draw_visibility(draw)
    brightness, brownness = draw.integer(35, 55) / 100, draw.integer(20, 45) / 100
    return {
        "visibility_m": visibility,
        "airlight": [brightness, brightness * (1 - 0.5 * brownness), brightness * (1 - brownness)],
        "angstrom": draw.integer(10, 16) / 10,
    }


def apply(
    image: Picture,
    context: Context,
    visibility_m: Positive,
    airlight: tuple[Share, Share, Share],
    angstrom: Amount,
) -> Picture:
    """Extinction goes as the wavelength to the power −angstrom. Visibility is green light's."""
    extinction = [(wavelength / 550) ** -angstrom for wavelength in WAVELENGTHS_NM]
    return scattered(image, context, visibility_m, airlight, extinction)


EFFECT = Effect(sample, apply, needs=("metric depth",), weather=True)
