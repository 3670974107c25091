"""A dataset on disk: reading, writing and checking it."""
