"""Sends connections and name lookups to the recorder."""
