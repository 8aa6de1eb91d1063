"""Hypothesis classes: the canonical form, the families and the readers."""
