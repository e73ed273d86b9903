"""Say which sentences of a translation to distrust, and why."""
