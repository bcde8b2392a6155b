"""The Textual app. This file imports nothing, so that `--help` can name its panes and themes."""

PANES = ("data", "setup", "trace", "matrix", "ranking", "map", "tune")
LENSES = {"why": "trace", "bayes": "trace", "training": "tune"}  # other views, and their panes
THEMES = {"terminal": "ansi-dark", "dark": "textual-dark", "light": "textual-light"}
