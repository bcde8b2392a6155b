"""Results as text, tables and data, written once for the app, the commands and exports."""
