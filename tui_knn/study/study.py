Study = lambda dataset: dataset  # noqa: E731  # SHIM
