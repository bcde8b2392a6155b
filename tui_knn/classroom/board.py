from tui_knn.classroom.practice import practice_view  # SHIM

board = lambda quiz, *rest: practice_view(*rest)  # noqa: E731  # SHIM
