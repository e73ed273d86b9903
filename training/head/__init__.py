"""The alignment head: its teachers, and how it is fitted."""
