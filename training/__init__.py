"""Train a model on parallel text, and write it as a bundle. This needs the `train` extra.

Start at `run`, which calls the rest in order.
"""
