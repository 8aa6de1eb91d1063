"""Questions out to other solvers, and their answers back in."""
