"""Starts the stand-in in the place of each command that --tool names. None of it is loaded without that option."""
