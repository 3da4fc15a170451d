"""Puts each server's application in our wrapper, and has a replayed server keep out of a running copy's way."""
