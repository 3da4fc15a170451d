"""The parts of the pytest plugin. None of them is public."""
