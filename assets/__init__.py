"""Model files, built-in markers, distractors, textures and environments."""
