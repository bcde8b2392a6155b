"""Finding neighbours: a quick, rough scan proposes, and exact measurement settles."""
