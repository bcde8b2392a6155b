"""From bytes to cells: files, lines, records, and columns as arrays."""
