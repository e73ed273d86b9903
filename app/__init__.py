"""The HTTP service and the command line. Only the training commands load torch, when they run."""

__version__ = "0.1.0"
