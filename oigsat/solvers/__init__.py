"""PySAT, CBC and outside solvers. They see models and know no question."""
