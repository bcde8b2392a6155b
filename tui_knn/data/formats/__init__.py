"""The formats, each of which makes a `RawTable` of a file."""
