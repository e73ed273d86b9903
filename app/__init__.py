"""The service and the command line. Imports no torch; training commands load it when they run."""
