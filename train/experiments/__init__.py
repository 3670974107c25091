"""Grids of training runs, compared on the same test sets."""
