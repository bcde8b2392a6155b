"""Data and settings in, results out: the one door for the app and the commands."""
