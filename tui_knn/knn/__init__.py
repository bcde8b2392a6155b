"""The method, on arrays."""
