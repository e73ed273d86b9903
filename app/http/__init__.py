"""HTTP plumbing that all routes share: bodies, keys, errors and middleware."""
