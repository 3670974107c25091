"""The part of `assets` that runs inside Blender."""
