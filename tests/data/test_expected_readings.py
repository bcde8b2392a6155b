"""Other people's files with known readings, where they lie beside the checkout."""

import pytest

from tests.shared import SHARED, entries, needs_shared
from tui_knn.data.load import load

pytestmark = needs_shared

CASES = [
    pytest.param(folder, case, id=case["shows"])
    for folder in ("faults", "wrong/files", "data/courses")
    for case in entries(f"{folder}/expected.toml", "case")
]


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_a_file_is_read_rightly_or_asked_about(folder, case, run):
    files = [str(SHARED / folder / name) for name in case["files"]]
    alone = len(files) == 1 and "predictions" not in case
    outcome = run(
        f"report -k 1 --metric euclidean --format json {'--cv 2' if alone else ''}", *files
    )
    if "refused" in case or (outcome.status == 2 and "or_refused" in case):
        assert outcome.status == 2
        assert all(words in outcome.err for words in case.get("refused") or case["or_refused"])
        return
    if "or_says" in case and all(words in outcome.err for words in case["or_says"]):
        return
    result = outcome.json["results"][0]
    found = {
        "label": load(*files).label,
        "attributes": len(outcome.json["attributes"]),
        "class_sizes": sorted(each["objects"] for each in result["per_class"] if each["objects"]),
        "predictions": result["predictions"],
    }
    expected = {key: case[key] for key in found if key in case}
    assert {key: found[key] for key in expected} == expected
    assert all(words in outcome.err for words in case.get("says", ()))
