"""The method for Python programs."""
