"""The formats in which datasets are read."""
