"""The environment, the sun and the background."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from assets.environments import BUILT_IN_INDOOR, BUILT_IN_OUTDOOR
from assets.model import Floats
from assets.sources import ProceduralSurface
from assets.surfaces import SURFACES
from assets.textures.palette import pick
from blender_gen import config
from blender_gen.catalogue import Catalogue
from blender_gen.geometry import direction
from blender_gen.plan import Lighting, Slab
from blender_gen.planning.draws import angle, log_uniform, variant
from distort.config import Scene

_PRIMARY_MICROMETRES = np.array([0.61, 0.55, 0.465])
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_WHITE_KELVIN = 6500


def draw_lighting(
    rng: np.random.Generator, settings: config.Lighting, catalogue: Catalogue
) -> tuple[Lighting, Scene]:
    """The light, and whether it is indoors. At exposure 1, white that faces both lights is just white."""
    hdri: Path | str
    if own := catalogue.hdris.draw(rng, settings.builtin_weight):
        hdri, scene = own
    else:
        scene = "indoor" if rng.random() < settings.indoor_share else "outdoor"
        hdri = pick(rng, BUILT_IN_INDOOR if scene == "indoor" else BUILT_IN_OUTDOOR)
    exposure, direct = log_uniform(rng, settings.exposure), rng.uniform(*settings.direct_share)
    ambient, sun = (exposure * _tint(log_uniform(rng, settings.temperature)) for _ in range(2))
    towards_sun = direction(angle(rng), np.arcsin(rng.uniform(*np.sin(np.radians(settings.sun_elevation)))))
    softness = np.radians(log_uniform(rng, settings.softness))
    return Lighting(
        hdri, angle(rng), ambient * (1 - direct), towards_sun, sun * direct * np.pi, softness
    ), scene


def clear_of_walls(lighting: Lighting, slabs: list[Slab], eye: Floats) -> Lighting:
    """Mirror the sun into the room, where a wall taller than the camera would hide it."""
    towards_sun = lighting.sun_direction.copy()
    for wall in (slab for slab in slabs if slab.high[2] > eye[2]):
        across = (wall.high - wall.low).argmin()
        towards_sun[across] = np.copysign(towards_sun[across], eye[across] - wall.low[across])
    return replace(lighting, sun_direction=towards_sun)


def add_backdrop(
    rng: np.random.Generator,
    index: int,
    lighting: Lighting,
    settings: config.Backgrounds,
    catalogue: Catalogue,
) -> Lighting:
    builtin_weight = settings.pattern_weight + settings.hdri_weight
    if photo := catalogue.photos.draw(rng, builtin_weight):
        return replace(lighting, backdrop=photo)
    if rng.uniform(0, builtin_weight) < settings.pattern_weight:
        return replace(
            lighting, backdrop=ProceduralSurface(pick(rng, list(SURFACES)), variant(rng, index, 4, 10))
        )
    return lighting


def _tint(kelvin: float) -> Floats:
    """A black body against daylight, by Planck's law at three wavelengths, at unit luminance."""
    glow = 1 / np.expm1(14388 / np.outer([kelvin, _WHITE_KELVIN], _PRIMARY_MICROMETRES))
    tint = glow[0] / glow[1]
    return np.asarray(tint / (tint @ _LUMINANCE))
