from tui_knn.classroom.practice import Quiz as Quiz  # SHIM
from tui_knn.classroom.practice import unfit_for_practice as unfit_for_practice  # SHIM

Quiz.slips = lambda q, f: [(s,) for s in q._task.slips if 1 < s.stage < 6 and f((s,))]  # type: ignore  # SHIM  # noqa
