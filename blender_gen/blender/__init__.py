"""The part of `blender_gen` that runs inside Blender."""
