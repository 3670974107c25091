"""What Blender's importers need repaired or looked up first, one module per file format."""
