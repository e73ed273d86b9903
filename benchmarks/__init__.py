"""Measurements behind the figures in the docs. Each takes its data as an argument."""
