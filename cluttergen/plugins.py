"""What a file of your own needs to add a distractor family, a placement or a distortion.

See docs/extending.md. This imports neither Blender nor torch, so one file serves every command.
"""

from cluttergen.packages import borrowed_names

with borrowed_names():
    from assets import shapes
    from assets.model import Material, Model, Part
    from assets.plugins import distractor
    from blender_gen.geometry import looking_at, turn
    from blender_gen.placements.layout import Brief, Layout
    from blender_gen.placements.plugins import placement
    from blender_gen.planning.casting import Actor
    from blender_gen.planning.framing import aim, distance_range
    from blender_gen.planning.orientation import at_rest, tumbled
    from blender_gen.planning.space import Space
    from cocoset.images import Picture
    from distort.context import Context
    from distort.effect import Draw, Unsuitable
    from distort.plugins import distortion

__all__ = [
    "Actor",
    "Brief",
    "Context",
    "Draw",
    "Layout",
    "Material",
    "Model",
    "Part",
    "Picture",
    "Space",
    "Unsuitable",
    "aim",
    "at_rest",
    "distance_range",
    "distortion",
    "distractor",
    "looking_at",
    "placement",
    "shapes",
    "tumbled",
    "turn",
]
