"""Update a network's weights: the training loop, its loss, schedule, validation and checkpoints."""
