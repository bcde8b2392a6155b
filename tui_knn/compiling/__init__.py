"""Numba, where it is installed and repays the wait. NumPy gives the same answers."""
