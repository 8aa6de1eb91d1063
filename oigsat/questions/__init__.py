"""A folder for each question: its model, its search, its evidence and its result."""
