"""The classes that shapes cut out of a table of points."""
