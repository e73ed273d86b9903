"""How fast the service is, beside the fastest peer, and how it holds under load."""
