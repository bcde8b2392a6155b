"""k nearest neighbours, with the working shown."""
