"""Scores of a trained run on labelled pictures."""
