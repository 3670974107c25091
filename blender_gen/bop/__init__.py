"""Rendered datasets in the format of BOP, the benchmark for object poses."""
