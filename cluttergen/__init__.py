"""From 3D models to a detector scored on real photos."""
