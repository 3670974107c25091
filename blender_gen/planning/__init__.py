"""From a config and an image's number to a scene plan, without Blender."""
