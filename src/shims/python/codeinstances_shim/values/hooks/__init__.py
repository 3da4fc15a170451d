"""Each module here hooks one source of values, lanes or processes."""
