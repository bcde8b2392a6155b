"""The reference cases and real data sets, through the command."""

import pytest

from tests.making import write
from tests.shared import DATA, entries, needs_shared

pytestmark = needs_shared


@pytest.mark.parametrize("case", entries("cases.toml", "case"), ids=lambda case: case["name"])
def test_case(case, run):
    files = [write(f"{part}.txt", case[part]) for part in ("train", "test") if part in case]
    outcome = run(f"report --format json {case['options']}", *files)
    if "refused" in case:
        assert (outcome.status, outcome.out) == (2, "")
        assert all(words in outcome.err for words in case["refused"]), outcome.err
    else:
        predictions = outcome.json["results"][0]["predictions"]
        assert [label or "-" for label in predictions] == case["predictions"]


@pytest.mark.parametrize(
    "pair", entries("data/expected.toml", "pair"), ids=lambda pair: pair["train"]
)
def test_pair(pair, run):
    results = run("report --format json", DATA / pair["train"], DATA / pair["test"]).json["results"]
    counts = {result["metric"]: [result["correct"], result["covered"]] for result in results}
    assert counts == {key: value for key, value in pair.items() if key not in ("train", "test")}


@pytest.mark.parametrize(
    "file", entries("data/expected.toml", "file"), ids=lambda file: file["path"]
)
def test_file(file, run):
    report = run("report --format json --cv 2", DATA / file["path"], *file.get("options", [])).json
    assert len(report["attributes"]) == file["attributes"]
    assert (
        sorted(each["objects"] for each in report["results"][0]["per_class"]) == file["class_sizes"]
    )


def test_the_published_pendigits_figures(run):
    published = entries("data/expected.toml", "published")
    job = "--metric euclidean --rule majority --ties first --format json"
    files = DATA / published["train"], DATA / published["test"]
    reports = (run(f"report -k {k} {job}", *files).json["results"][0] for k in range(1, 12))
    assert [round(100 * each["accuracy"], 2) for each in reports] == published["percent"]
    scores = run(f"tune --max-k 11 {job}", *files).json["results"][0]["scores"]
    assert [round(100 * score, 2) for score in scores] == published["percent"]
