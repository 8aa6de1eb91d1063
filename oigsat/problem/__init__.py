"""The one prediction problem: decisions, cases, kinds of learner and replay. It knows no search."""
