"""Choose a solver, close the gap between two bounds, and write the evidence."""
