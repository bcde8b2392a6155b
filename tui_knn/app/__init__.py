"""The Textual app. This file imports nothing, so that `--help` can name its panes and themes."""

PANES = ("data", "setup", "trace", "matrix", "ranking", "map", "tune")
THEMES = {"terminal": "ansi-dark", "dark": "textual-dark", "light": "textual-light"}
