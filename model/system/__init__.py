"""What depends on the machine and on what is installed."""
