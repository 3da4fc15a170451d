"""Keeps the run's variables in every child process."""
