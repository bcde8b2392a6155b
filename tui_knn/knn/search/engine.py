from tui_knn.knn.search.choice import Workload as _Workload  # SHIM

QUERIES_PER_CALL = 64  # SHIM


def Workload(
    queries: int = 1, lookahead: int = 1, terms: float = 0, recurs: bool = False
) -> _Workload:  # SHIM
    return _Workload(terms / 50, 5, lookahead) if not recurs else _Workload()  # SHIM


def stage(*_: int) -> tuple[bool, ...]:  # SHIM
    return ()  # SHIM


def worth_scanning_singly(*_: int) -> bool:  # SHIM
    return False  # SHIM
