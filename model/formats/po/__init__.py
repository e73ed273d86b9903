"""gettext catalogues: reading them, and filling them in."""
