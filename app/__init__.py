"""The service and the command line. Imports no torch; training commands load it when they run."""

__version__ = "0.1.0"
