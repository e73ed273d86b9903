"""Read gettext's PO files, and fill in their translations."""
