"""From text to pieces and back. Training and serving share this code."""
