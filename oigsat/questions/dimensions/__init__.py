"""The VC, Natarajan and DS dimensions: ``info``."""
