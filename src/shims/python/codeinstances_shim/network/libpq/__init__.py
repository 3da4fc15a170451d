"""libpq connects in native code. Its connections are caught by giving it another address: a door of the recorder."""
