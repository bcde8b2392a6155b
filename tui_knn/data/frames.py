"""Reading a data frame, or an array that holds words, as the same table is read from a file."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy import narwhals as nw

from tui_knn.arrays import Floats, Ints
from tui_knn.data.dataset import Attribute, Role, attributes_of, is_frame
from tui_knn.data.files import Origin
from tui_knn.data.formats.stored import Stored, stored_in_array, stored_in_frame, table_of
from tui_knn.data.infer.assembly import places_by_name
from tui_knn.data.infer.encoder import Encoder
from tui_knn.data.infer.roles import assign_roles
from tui_knn.data.options import AS_FOUND, ReadOptions
from tui_knn.data.table import Declaration
from tui_knn.errors import InputError, Note
from tui_knn.options import changed
from tui_knn.phrases import counted, listed, shown

__all__ = ["Schema", "numbers_in", "read_training"]

_TRAINING, _NEW = "The training table", "The table of new objects"
_HEEDED = {"ignore", "keep", "nominal", "numeric", "decimal", "merge", "word"}


@dataclass(frozen=True, eq=False)
class Schema:
    """How the training table was read, so that new objects are read alike."""

    attributes: tuple[Attribute, ...]
    notes: tuple[Note, ...]
    names: tuple[Any, ...] | None  # of all its columns, as the frame had them
    width: int
    _encoder: Encoder
    _options: ReadOptions

    @property
    def used(self) -> frozenset[int]:
        """The places of the columns that are attributes."""
        return frozenset(self._encoder.roles.attributes)

    def read(self, values: Any) -> tuple[Floats, tuple[Note, ...]]:
        """A word that training lacks gets the code after its attribute's last level."""
        given, origin, roles = _Given(values, _NEW), Origin(_NEW, unit="row"), self._encoder.roles
        if not given.rows:
            return np.empty((0, len(self.attributes))), ()
        if self.names is not None and given.names not in (None, self.names):
            known, names = (list(map(str, each or ())) for each in (self.names, given.names))
            places = places_by_name(known, names, roles, _TRAINING.lower(), _NEW)
            taken = set(places.values())
            if extra := [shown(name) for n, name in enumerate(names) if n not in taken]:
                origin.note(f"left out {listed(extra)}, which training lacks.")
        elif given.width == self.width:
            places = {column: column for column in roles.attributes}
        elif given.width == len(roles.attributes):
            places = {column: place for place, column in enumerate(roles.attributes)}
        else:
            raise InputError(
                f"{_NEW} has {counted(given.width, 'column')}, but training has {self.width}. "
                "Give both the same columns."
            )
        columns = {places[c] + 1: given.column(places[c]) for c in roles.attributes}
        table = table_of(origin, columns, self._options)
        matches = dict(zip(roles.attributes, table.series, strict=True))
        return self._encoder.values(table, matches, learn=False), tuple(origin.notes)


def read_training(
    values: Any, labels: Ints, options: ReadOptions = AS_FOUND
) -> tuple[Schema, Floats]:
    """`labels` are class numbers, one for each row. A row with a negative one is left out."""
    if idle := sorted(changed(options).keys() - _HEEDED):
        raise InputError(f"Only a file can be read with a choice of {listed(idle)}. Leave it out.")
    given, origin = _Given(values, _TRAINING), Origin(_TRAINING, unit="row")
    if not given.rows or not given.width:
        raise InputError(f"{_TRAINING} is empty. Give at least one object with one attribute.")
    if len(labels) != given.rows:
        raise InputError(
            f"{_TRAINING} has {counted(given.rows, 'row')} but {counted(len(labels), 'label')}. "
            "Give one label for each."
        )
    if given.attributes:  # they have been through this once
        options = replace(options, keep=(f"1-{given.width}",))
    columns = {place + 1: given.column(place) for place in range(given.width)}
    classes = np.where(labels < 0, np.nan, labels)
    columns[given.width + 1] = Declaration("", Role.CLASS, True), classes
    table, roles = assign_roles(table_of(origin, columns, options), options)
    encoder = Encoder(table, roles, options)
    numbers = encoder.values(table, dict(enumerate(table.series)))
    options = replace(options, decimal=table.raw.decimal)
    notes = tuple(origin.notes)
    return Schema(encoder.attributes, notes, given.names, given.width, encoder, options), numbers


def numbers_in(frame: Any) -> Any:
    """A frame's rows with nothing inferred, for training objects that were plain numbers."""
    given = _Given(frame, _NEW)
    return np.transpose([given.column(place)[1] for place in range(given.width)])


class _Given:
    """A frame, an array or a list of rows."""

    def __init__(self, values: Any, name: str) -> None:
        self.names: tuple[Any, ...] | None = None
        self.attributes = attributes_of(values)
        try:
            if self.attributes:
                self._values: Any = np.asarray(values)
                self.names = tuple(each.name for each in self.attributes)
            elif is_frame(values):
                frame = nw.from_native(values)
                self._values = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
                self.names = tuple(self._values.columns)
            else:  # left to itself, NumPy would turn a list's numbers into text
                kind = None if isinstance(values, np.ndarray) else object
                self._values = np.asarray(values, kind)
            rows, width = [0, 0] if self._values.shape == (0,) else self._values.shape
        except (TypeError, ValueError) as error:
            cause = f"{name} must be rows of one length, and no two columns may share a name"
            raise InputError(f"{cause}: {shown(str(error), 100)}") from None
        self.rows: int = rows
        self.width: int = width

    def column(self, place: int) -> Stored:
        if self.attributes:
            name, levels = self.attributes[place].name, self.attributes[place].levels
            if levels is None:
                return Declaration(name, nominal=False), self._values[:, place].astype(float)
            _, words = stored_in_array(self._values[:, place])
            return Declaration(name, None, True, frozenset()), words
        if self.names is None:
            return stored_in_array(self._values[:, place])
        return stored_in_frame(self._values.get_column(self.names[place]))
