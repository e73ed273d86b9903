"""Read and write the files that users bring."""
