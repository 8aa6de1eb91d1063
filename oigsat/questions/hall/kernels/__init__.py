"""The compiled part of the search. docs/hall.md proves each bound that it uses."""
