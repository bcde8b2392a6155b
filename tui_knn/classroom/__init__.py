"""The work around the lab: checking answers, practice, and data made to teach with."""
