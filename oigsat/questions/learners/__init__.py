"""Learners, the regularizers and priors behind them, and audits of a user's own."""
