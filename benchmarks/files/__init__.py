"""Check the round trip of sample files, and measure what a large file costs."""
