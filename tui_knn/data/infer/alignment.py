"""Whether each name of a header stands over its own column."""

from collections.abc import Sequence

from tui_knn.data.cells import clean
from tui_knn.data.infer.names import Says, name_key, says
from tui_knn.data.infer.profile import Profile
from tui_knn.data.infer.signs import CLEAR_LEAD, weigh
from tui_knn.data.parse.records import Origin, Record
from tui_knn.data.parse.series import Series
from tui_knn.errors import Advice, InputError


def nameless_column(
    names: Sequence[str], profile: Profile, training: Sequence[Series], spaced: bool
) -> int | None:
    """The place of the column that plainly has no name, under a header that is one short.

    `training` has the other file's columns, if these names are among theirs.
    """
    outcome = says(names[-1]) & Says.OUTCOME and len(names[-1]) > 1  # y may follow x
    row_names = profile.is_empty(0) or profile.has_row_names(sure=not (training or outcome))
    unnamed_rows = row_names and not says(names[0]) & Says.TEXT  # "id" is for that very column
    class_last = profile.repeats(-1) and not (profile.repeats(0) or outcome or spaced)
    known = {name_key(series.name): series for series in training}
    found = [known.get(name_key(clean(name))) for name in names]
    absent = {series.number - 1: series for series in set(training).difference(found)}
    if len(absent) > 1 or len(training) != len(names) + 1:
        absent = {}

    def score(place: int) -> int:
        expected = enumerate([*found[:place], absent.get(place), *found[place:]])
        misfit = any(profile.misfits(n, series) for n, series in expected if series)
        return weigh(
            (3, "the first column names the rows", place == 0 and unnamed_rows),
            (3, "training has one more column there", place in absent),
            (
                2,
                "the last is like a class",
                place == len(names) and class_last and not unnamed_rows,
            ),
            (-6, "a name stands over values of another kind", misfit),
        ).score

    best, second, *_ = sorted({0, len(names), *absent}, key=score, reverse=True)
    return best if score(best) - max(score(second), 0) >= CLEAR_LEAD else None


def refuse_shifted(header: Record, profile: Profile, origin: Origin) -> None:
    """A name over nothing at one end, and values under no name at the other."""
    names = header.cells
    if len(profile.rows) < 2 or len(names) < 3:
        return
    nameless = [not names[end].strip() and not profile.is_empty(end) for end in (0, -1)]
    unfilled = [names[end].strip() and profile.is_empty(end) for end in (0, -1)]
    misplaced = says(names[-2]) & Says.CLASS and profile.has_row_names(sure=True)
    early = nameless[1] and (unfilled[0] or (misplaced and not profile.repeats(-2)))
    late = nameless[0] and unfilled[1] and not profile.could_name_rows()
    if early or late:
        raise InputError(
            f"{origin.at(header.line)}: the header seems to stand one column off, since column "
            f"{len(names) if early else 1} has values but no name. Move the names.",
            Advice("To read them as they stand", "header", True),
        )
