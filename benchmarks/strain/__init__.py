"""The worst requests that are known, and what they do to a worker's memory and to `/health`."""
