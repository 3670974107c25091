"""The chisel-tip whiteboard marker that the `expo` preset teaches."""

from dataclasses import replace

import numpy as np

from assets.model import Colour, Material, Model, Part
from assets.shapes import circle, fillet, lathe, lengthwise, loft, place, sleeve
from assets.textures.lettering import BOLD, fill, write
from assets.textures.palette import WHITE, Picture, plain
from assets.textures.prints import barcode

INKS: dict[str, Colour] = {
    "red": (0.8, 0.09, 0.12),
    "green": (0.03, 0.52, 0.29),
    "blue": (0.07, 0.24, 0.68),
    "black": (0.08, 0.08, 0.09),
}

# Millimetres from the tail.
LENGTH, RADIUS = 125.0, 9.0
LABEL_START, LABEL_END, CAP_START, NUB_START = LENGTH * np.array([0.15, 0.70, 0.79, 0.97])
SIDES = 48


def marker(ink: str, label: Picture | None = None) -> Model:
    """In metres, centred on the origin, tip up. The width of an RGB `label` runs from cap to tail."""
    colour = INKS[ink]
    printed = Material(texture=draw_label(ink) if label is None else label, roughness=0.28)
    named = [
        ("cap", _cap(Material(colour, roughness=0.22))),
        ("barrel", _barrel(Material(WHITE, roughness=0.25))),
        ("label", lengthwise(sleeve(RADIUS, LABEL_START, LABEL_END, printed, SIDES))),
        *(("tip", part) for part in _tip(colour)),
    ]
    return [replace(place(part, (0, 0, -LENGTH / 2000), scale=0.001), name=name) for name, part in named]


def draw_label(ink: str) -> Picture:
    """The top and bottom edges meet down the marker's back."""
    colour = INKS[ink]
    label = plain(colour, 1024, 840)
    write(label, (0.05, 0.405, 0.64, 0.595), "EVKO", WHITE, BOLD, slant=0.25)
    write(label, (0.06, 0.315, 0.52, 0.37), "Dry Erase Marker", WHITE, BOLD, slant=0.2)
    write(label, (0.05, 0.63, 0.62, 0.675), "Bold colour · Wipes clean", WHITE, BOLD)
    fill(label, (0.69, 0.39, 0.95, 0.61), WHITE)
    write(label, (0.71, 0.41, 0.93, 0.53), "LOW\nODOUR", colour, BOLD)
    write(label, (0.71, 0.553, 0.93, 0.59), "CHISEL TIP", colour, BOLD)
    uses = "For whiteboards, glass and other smooth surfaces.\nReplace the cap after use. Store lying flat.\n"
    write(label, (0.05, 0.12, 0.93, 0.265), uses + "Marqueur effaçable à sec, pointe biseautée.", WHITE)
    safety = f"Non-toxic {ink} ink. Dries in seconds.\nMay stain cloth and porous surfaces.\nNo. 40127"
    write(label, (0.05, 0.735, 0.66, 0.88), safety, WHITE)
    barcode(np.random.default_rng(0), label, (0.71, 0.74, 0.95, 0.88))
    fill(label, (0, 0, 1, 0.06), WHITE)
    fill(label, (0, 0.94, 1, 1), WHITE)
    return label


def _cap(plastic: Material) -> Part:
    bore = [(0, NUB_START - 1.5), (6.6, NUB_START - 1.5), (6.6, CAP_START)]
    skirt = [(7.5, CAP_START), (8.85, NUB_START - 3), (8.85, NUB_START)]
    nub = [(5.3, NUB_START), (5, LENGTH), (3.6, LENGTH), (3.4, LENGTH - 1.2), (0, LENGTH - 1.2)]
    return lathe(np.vstack([bore[:2], fillet(bore[2:] + skirt + nub, 0.6)]), plastic, SIDES)


def _barrel(plastic: Material) -> Part:
    wall = RADIUS - 0.06
    socket = [(0, 3), (6, 3), (6.2, 0)]
    # The end plug meets the barrel in a fine groove.
    plug = fillet([(6.2, 0), (8.3, 0), (8.55, 4.6)], 0.9)[1:]
    groove = [(8.2, 4.7), (8.2, 4.95), (8.6, 5.05)]
    shoulder = [
        (wall, LABEL_START - 1),
        (wall, CAP_START - 5),
        (7.7, CAP_START - 0.2),
        (6.4, CAP_START - 0.2),
    ]
    neck = [(6.4, CAP_START + 3), (6.55, CAP_START + 3.5), (6.3, CAP_START + 4), (6, 107), (0, 107)]
    return lathe(
        np.vstack([socket, plug, groove[:2], fillet(groove[2:] + shoulder, 0.8), neck]), plastic, SIDES
    )


def _tip(colour: Colour) -> Model:
    collar = lathe([(0, 107), (4.8, 107), (4, 112), (0, 112)], Material(WHITE, roughness=0.3), 32, 0.5)
    section = fillet(circle(4, np.pi / 4) * (3.8, 3), 0.9, closed=True)
    red, green, blue = (0.7 * channel for channel in colour)
    felt = loft(
        section, [(0, 111), (1, 111), (1, 117), (0, 117)], Material((red, green, blue), roughness=0.9)
    )
    x, y, z = felt.vertices.T
    return [collar, replace(felt, vertices=np.column_stack([x, y, z + 0.55 * x * (z > 112)]))]
