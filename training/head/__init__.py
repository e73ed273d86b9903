"""Fit the alignment head, by distillation from a teacher's word links."""
