"""Restricted learners: which kind of regularizer or proper learner is enough for a class."""
