"""The training loop, with its loss, schedule, validation and checkpoints."""
