"""The least α on one sample: ``solve`` and ``check``."""
