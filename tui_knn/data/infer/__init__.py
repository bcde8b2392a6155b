"""From cells to a header, roles and types, by weighing signs."""
