"""Scene plans, the Blender worker and the job runner."""
