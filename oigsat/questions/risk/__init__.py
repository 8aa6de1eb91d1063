"""Expected error on independent draws: of given learners, and the least of each kind."""
