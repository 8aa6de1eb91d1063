"""From files and Python objects to a class."""
