"""Drawings, plots and conversions for other libraries."""
