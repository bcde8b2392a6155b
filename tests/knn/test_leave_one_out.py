"""Nothing is fitted on what is tested, and a what-if meets every training object."""

import numpy as np
import pytest

from tests.knn import scans
from tests.knn.reference import METRICS
from tests.making import dataset, planned, spots, write
from tui_knn import classify
from tui_knn.knn import leave_one_out, model
from tui_knn.knn.leave_one_out import Refits, distance_bound
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model, decisions_of
from tui_knn.knn.scales import NOMINAL_METRICS, SCALES
from tui_knn.knn.space import Space, Training
from tui_knn.knn.ties import TIES, Bounds
from tui_knn.knn.vote import PRIORS, RULES, Precision
from tui_knn.study import tuning
from tui_knn.study.case import examine
from tui_knn.study.projection import Plane, Viewport
from tui_knn.study.request import Evaluation

ROUNDS = 4


def awkward(random):
    """Heavy tails, grids, copies, gaps and words: all that makes one object matter to a fit."""
    count, width = random.choice([19, 30]), random.integers(2, 5)
    labels = np.arange(count) % 3
    values = random.standard_t(random.choice([1, 3, 30]), (count, width)) + labels[:, None]
    values = (values * 10.0 ** random.integers(2, size=width)).round(random.choice([0, 2]))
    values = np.c_[
        values + random.choice([0, 30]), random.integers(random.choice([3, 20]), size=count)
    ]
    values[random.random(values.shape) < random.choice([0, 0, 0.05, 0.3, 0.8])] = np.nan
    values = values[random.integers(6, size=count)] if random.random() < 0.15 else values
    return Training(values, labels, np.arange(width + 1) == width, 3)


def any_method(random, metric, scale, width):
    rule, ties, words, priors = (
        random.choice([*each]) for each in (RULES, TIES, NOMINAL_METRICS, PRIORS)
    )
    weights = (*random.choice([0, 0.02, 1, 5], width - 1), 0.5) if random.random() < 0.5 else ()
    return Method(2, rule, ties, scale, words, weights, priors, metric=metric)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("metric", METRICS)
def test_one_scan_gives_the_answers_of_a_fit_without_each_object(metric, scale, monkeypatch):
    for seed in range(ROUNDS):
        random = np.random.default_rng([seed, *metric.encode()])
        training = awkward(random)
        method = any_method(random, metric, scale, len(training.nominal))
        ks, rows = [[3], [1, 2, 5]][seed % 2], np.arange(len(training))
        fits = (Model(training[rows != row], method) for row in rows)
        apart = [
            decisions_of(fit.tallies(values[None], ks), len(ks), 1)
            for fit, values in zip(fits, training.values, strict=True)
        ]
        for rows_per_candidate in 1, 1000:  # by the widened search, and by a scan of every row
            monkeypatch.setattr(leave_one_out, "ROWS_PER_CANDIDATE", rows_per_candidate)
            tallies = Model(training, method).tallies_of_own(ks)
            together = decisions_of(tallies, len(ks), len(rows))
            assert together.tolist() == np.hstack(apart).tolist(), seed


def with_gaps(seed, count, gaps):
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    values = np.c_[random.normal(size=(count, 3 + seed)) + seed, random.integers(5, size=count)]
    values[random.random(values.shape) < gaps] = np.nan
    return Training(values, labels, np.arange(4 + seed) == 3 + seed, 2)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("metric", [name for name in METRICS if name != "hamming"])
def test_leaving_an_object_out_moves_no_distance_past_its_bound(metric, scale, monkeypatch):
    for seed, gaps, restless_rows in (0, 0, 30), (1, 0.03, 30), (2, 0.06, 30), (2, 0.2, 1):
        monkeypatch.setattr(leave_one_out, "MOST_RESTLESS", restless_rows)
        training, rows = with_gaps(seed, 60, gaps), np.arange(60)
        method = Method(metric=metric, scale=scale, nominal_metric="vdm" if seed else "overlap")
        distance, space = method.distance, Space(training, method)
        refits = Refits(space)
        with np.errstate(all="ignore"):
            widen, restless = distance_bound(distance, refits)
        steady, power = rows[~restless], {"euclidean": 2, "minkowski:3": 3}.get(metric, 1)
        pairs = steady.repeat(len(steady)), np.tile(steady, len(steady))
        x, y = space.place(training.values)[pairs[0]], space.train[pairs[1]]
        before = distance.measure(distance.prepare(x), distance.prepare(y))
        after = distance.measure(
            refits.place(distance, pairs[0], pairs[0], x), refits.place(distance, *pairs, y)
        )
        totals = [
            Bounds(*((side / distance.finish(1.0)) ** power for side in each))
            for each in (before, after)
        ]
        for known, other in totals, totals[::-1]:
            with np.errstate(all="ignore"):
                allowed = widen(known, pairs[0]).widened(1000)
            assert not ((other.high < allowed.low) | (other.low > allowed.high)).any(), seed
            assert np.isfinite(allowed.high).mean() > 0.1 or gaps > 0.1


@scans.each(["euclidean", "canberra", "pearson"])
def test_few_objects_meet_every_row_and_none_gets_a_model(metric, any_scan, monkeypatch):
    scale = ["standard", "rank"][scans.EVERY.index(any_scan) % 2]
    training, scanned, queries = with_gaps(1, 600, 0.03), [], leave_one_out.RefitIndex.queries
    fitted = Model(training, Method(5, "majority", scale=scale, metric=metric))
    monkeypatch.setattr(model, "Model", None)
    monkeypatch.setattr(leave_one_out, "ROWS_PER_CANDIDATE", 5)
    monkeypatch.setattr(leave_one_out, "MOST_HITS", 20_000)
    monkeypatch.setattr(
        leave_one_out.RefitIndex, "queries", lambda *job: scanned.extend(job[1]) or queries(*job)
    )
    decisions = decisions_of(fitted.tallies_of_own(), 1, 600)[0]
    assert len(scanned) < 300
    for row in range(0, 600, 60):
        apart = Model(training[np.arange(600) != row], fitted.method)
        assert apart.decide(training.values[[row]]) == decisions[row]


def test_an_object_whose_own_rank_jumps_finds_its_new_neighbours(monkeypatch):
    """Without a value next to the median, the many gaps pass to the other side of it."""
    for seed in range(8):
        random, answers = np.random.default_rng(seed), []
        values = random.integers(50, size=(140, 3)) * 1.0
        values[random.random(values.shape) < 0.4] = np.nan
        training = Training(values, random.integers(3, size=140), np.zeros(3, bool), 3)
        method = Method(5, "weighted", scale="rank")
        for rows_per_candidate, restless_rows in (1, 30), (1, 1), (1000, 30):
            monkeypatch.setattr(leave_one_out, "ROWS_PER_CANDIDATE", rows_per_candidate)
            monkeypatch.setattr(leave_one_out, "MOST_RESTLESS", restless_rows)
            tallies = Model(training, method).tallies_of_own()
            answers.append(decisions_of(tallies, 1, len(training)).tolist())
        assert answers[0] == answers[1] == answers[2], seed


@pytest.mark.parametrize("metric", ["euclidean", "canberra", "manhattan", "pearson"])
def test_few_objects_meet_every_row_in_a_wide_table_of_ranks(metric, monkeypatch):
    training, scanned, queries = with_gaps(40, 2000, 0.03), [], leave_one_out.RefitIndex.queries
    monkeypatch.setattr(
        leave_one_out.RefitIndex, "queries", lambda *job: scanned.extend(job[1]) or queries(*job)
    )
    list(Model(training, Method(1, "majority", scale="rank", metric=metric)).tallies_of_own())
    assert len(scanned) < 200


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("rule", RULES)
def test_pearson_on_two_attributes_counts_the_ties_that_a_full_scan_finds(rule, scale, monkeypatch):
    random, answers = np.random.default_rng(0), []
    values = random.normal(size=(300, 2)).round(2)
    values[:3], values[3:9, 0] = 0, np.nan
    training = Training(values, random.integers(2, size=300), np.zeros(2, bool), 2)
    method = Method(3, rule, "commonest", scale, metric="pearson")
    for rows_per_candidate in 4, 1000:
        monkeypatch.setattr(leave_one_out, "ROWS_PER_CANDIDATE", rows_per_candidate)
        scores = np.empty((300, 2))
        for tally in Model(training, method).tallies_of_own(precision=Precision.SCORES):
            scores[tally.objects] = tally.scores.low[0]
        answers.append(scores)
    np.testing.assert_allclose(*answers)


@pytest.mark.parametrize("rule", ["concept", "weighted"])
def test_shares_are_those_of_a_fit_without_each_object(rule):
    training, method = with_gaps(1, 200, 0.03), Method(3, rule, scale="standard")
    scores = np.empty((200, 2))
    for tally in Model(training, method).tallies_of_own(precision=Precision.SHARES):
        scores[tally.objects] = tally.scores.middle[0]
    for row in range(0, 200, 20):
        apart = Model(training[np.arange(200) != row], method)
        (tally,) = apart.tallies(training.values[[row]], precision=Precision.SCORES)
        np.testing.assert_allclose(scores[row], tally.scores.middle[0, 0], rtol=1e-9)


@pytest.mark.parametrize("scale", ["minmax", "standard"])
def test_leave_one_out_is_cross_validation_with_a_fold_for_each(scale, run):
    job = f"--sample wine --scale {scale} --format json"
    left, folded = (run(f"report {job} {way}").json for way in ("--loo", "--cv 178"))
    assert left["results"] == folded["results"]
    left, folded = (
        run(f"tune {job} --metric euclidean {way}").json["results"] for way in ("--loo", "--cv 178")
    )
    assert left == folded


def test_wine_left_out_of_its_own_scale(run):
    job = "report --sample wine --scale minmax --loo --metric euclidean --format json"
    assert run(job).json["results"][0]["correct"] == 171


@pytest.mark.parametrize("way", ["--loo", "--cv 2", "--cv 3 --object 2"])
def test_every_training_object_votes_on_a_what_if(way, run):
    table = write("a", "0 0 A\n5 6 B\n6 5 B\n9 9 A\n8 9 A\n6 6 B")
    job = f"trace {table} --what-if '0 1' -k 1 --rule majority --metric manhattan --format json"
    (case,) = run(f"{job} {way}").json["results"][0]["objects"]
    assert sorted(each["line"] for each in case["neighbours"]) == [1, 2, 3, 4, 5, 6]
    assert case["decision"] == "A"


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_maps_regions_lack_only_the_object_that_is_left_out(scale):
    values, labels = np.random.default_rng(0).random((12, 2)), np.arange(12) % 2
    how = {"k": 1, "rule": "majority", "scale": scale}
    run = planned(dataset(values, labels), evaluation=Evaluation(loo=True), **how)
    space = examine(run, 0).model.space
    plane = Plane(run.experiment, space, (0, 1))
    view = Viewport.around(plane.corners, 30, 12)
    cells = space.scaling.undo(spots(plane, view))
    expected = classify(values[1:], labels[1:], cells, **how).predictions
    assert plane.regions(run, 0, view).ravel().tolist() == expected


def test_many_folds_hold_little_memory():
    random = np.random.default_rng(0)
    data = dataset(random.random((2000, 16)), np.arange(2000) % 2)
    run = planned(data, evaluation=Evaluation(cv=300), scale="standard")
    tuning.curve(run, 2)
    held = [value for value, _ in run.experiment.memory._entries.values()]
    assert sum(each.nbytes for each in held) < 1e8
