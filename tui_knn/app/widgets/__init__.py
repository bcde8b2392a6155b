"""What the panes are built from."""
