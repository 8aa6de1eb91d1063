"""Questions about every class: the class itself is the unknown."""
