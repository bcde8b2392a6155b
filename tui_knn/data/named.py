"""An array of objects that remembers its attributes."""

from typing import Any

import numpy as np

from tui_knn.data.dataset import Attribute, DecisionSystem


class NamedArray(np.ndarray[Any, Any]):
    """Numbers, or else numbers and words as objects. Rows that are taken from it keep the names."""

    attributes: tuple[Attribute, ...] | None = None

    @classmethod
    def of(cls, system: DecisionSystem, attributes: tuple[Attribute, ...]) -> NamedArray:
        worded = [
            (at, each.levels) for at, each in enumerate(attributes) if each.levels is not None
        ]
        cells = system.values.astype(object) if worded else system.values
        for at, levels in worded:
            codes = np.nan_to_num(system.values[:, at], nan=-1).astype(np.intp)
            cells[:, at] = np.array([*levels, None], object)[codes]
        array = cells.view(cls)
        array.attributes = attributes
        return array

    def __getitem__(self, key: Any) -> Any:
        taken = np.asarray(self)[key]
        rows, *rest = key if isinstance(key, tuple) and key else (key,)
        whole_rows = all(
            each is ... or (isinstance(each, slice) and each == slice(None)) for each in rest
        )
        if whole_rows and rows is not None and np.ndim(taken) == self.ndim == 2:
            taken = taken.view(NamedArray)
            taken.attributes = self.attributes
        return taken

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __reduce__(self) -> Any:
        return np.ndarray.view, (np.asarray(self), NamedArray), vars(self), None, None, _restore

    def __repr__(self) -> str:
        names = ", ".join(each.name for each in (self.attributes or ())[:50])
        return f"{np.asarray(self)!r}\ncolumns: {names}" if names else repr(np.asarray(self))


def _restore(array: NamedArray, state: dict[str, Any]) -> None:
    vars(array).update(state)


def attributes_of(values: object) -> tuple[Attribute, ...] | None:
    return values.attributes if isinstance(values, NamedArray) else None


def is_frame(values: object) -> bool:
    """Whether its columns have names."""
    return hasattr(type(values), "columns") or attributes_of(values) is not None
