"""Results as text, tables and data, written once for the app, the commands and exports."""

lazy from tui_knn.views.text import glyphs as glyphs  # SHIM
