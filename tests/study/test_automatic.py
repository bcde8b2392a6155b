"""What is learnt: weights, profiles and the automatic choice. None of it may see the test."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tests.app.driving import opened
from tests.making import dataset, planned, write
from tui_knn.knn import auto
from tui_knn.knn.auto import Auto, choose
from tui_knn.knn.method import Method
from tui_knn.knn.space import Space, Training
from tui_knn.study.case import examine
from tui_knn.study.request import Evaluation

LEARNT = [{"auto": True}, {"weights": "learn"}, {"nominal_metric": "vdm"}, {"scale": "rank"}]


def hidden_signal(count=240, seed=0):
    """The class shows in a small number and in a word, among large numbers that are noise."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    words = 2 * random.integers(4, size=count) + (labels ^ (random.random(count) < 0.2))
    noise = random.normal(size=(count, 6)).round(2) * 1000
    return np.c_[random.normal(labels * 3).round(2), words, noise], labels


def as_file(name="table.csv", **how):
    values, labels = hidden_signal(**how)
    rows = (
        f"{x},w{int(w)},{','.join(map(str, rest))},{'ab'[y]}"
        for (x, w, *rest), y in zip(values.tolist(), labels, strict=True)
    )
    return write(name, "\n".join(["signal,word,u,v,w,x,y,z,class", *rows]))


def training(values, labels):
    return Training(values, labels, np.arange(values.shape[1]) == 1, 2)


@pytest.mark.parametrize("evaluation", [Evaluation(cv=4), Evaluation(loo=True)], ids=["cv", "loo"])
@pytest.mark.parametrize("setting", LEARNT, ids=lambda each: next(iter(each)))
def test_pure_noise_scores_chance(setting, evaluation):
    """Many attributes and rare words are what a leak would feed on."""
    count, scores = 40 if evaluation.loo else 120, []
    for seed in range(3):
        random = np.random.default_rng(seed)
        values = np.c_[random.integers(count // 2, size=(count, 10)), random.random((count, 30))]
        data = dataset(values, np.arange(count) % 2, nominal=range(10))
        scores.append(planned(data, evaluation=evaluation, **setting).result().scores.total.score)
    assert np.mean(scores) < 0.5 + 2.5 * (0.25 / (3 * count)) ** 0.5


@pytest.mark.parametrize("setting", LEARNT, ids=lambda each: next(iter(each)))
def test_leave_one_out_learns_afresh_for_each_object(setting):
    data = dataset(*hidden_signal(24), nominal=[1])
    left, folded = (
        planned(data, evaluation=way, **setting)
        for way in (Evaluation(loo=True), Evaluation(cv=24))
    )
    assert left.result().decisions.tolist() == folded.result().decisions.tolist()
    assert [
        examine(left, at).working.decision for at in range(24)
    ] == left.result().decisions.tolist()


def test_learnt_weights_find_the_signal_and_can_be_typed(run):
    job = f"report {as_file()} --metric manhattan --scale standard --format json --weights"
    learnt = run(job, "learn").json
    weights = learnt["weights"]
    assert max(weights, key=weights.get) == "signal"
    assert max(weights.values()) == 1
    assert all(float(f"{each:.2g}") == each for each in weights.values())
    typed = ",".join(f"{name}={weight}" for name, weight in weights.items())
    assert run(job, typed).json["results"] == learnt["results"]


def test_learning_finds_a_signal_that_only_near_neighbours_show():
    """A chequerboard. Each object votes among a shortlist, which must hold its nearest."""
    values = np.random.default_rng(0).random((2000, 5))
    labels = (values[:, :2] * 8).astype(int).sum(axis=1) % 2
    rows = Training(values, labels, np.zeros(5, bool), 2)
    weights = Space(rows, Method(weights="learn")).weights
    assert weights[:2].min() > 4 * weights[2:].max()


def test_the_same_rows_in_any_order_give_the_same_choice():
    values, labels = hidden_signal()
    found = set()
    for order in (np.random.default_rng(seed).permutation(len(labels)) for seed in range(3)):
        rows = training(values[order], labels[order])
        method = choose(rows, Auto()).method
        found.add((method, *Space(rows, replace(method, weights="learn")).weights))
    assert len(found) == 1


def test_the_choice_rescues_a_poor_result_and_is_an_ordinary_setting(run):
    job = f"report {as_file()} --format json"
    plain, chosen = run(f"{job} --metric euclidean").json, run(f"{job} --auto").json
    (result,) = chosen["results"]
    assert plain["results"][0]["accuracy"] < 0.65 < 0.85 < result["accuracy"]
    flags = [
        f"--{name.replace('_', '-')}={chosen[name]}"
        for name in ("rule", "ties", "scale", "nominal_metric")
    ]
    weights = ",".join(f"{name}={each}" for name, each in (chosen["weights"] or {}).items())
    typed = run(job, *flags, "-k", chosen["k"], "--metric", result["metric"], "--weights", weights)
    assert typed.json["results"] == chosen["results"]
    assert re.search(
        r"went from [\d.]+% to [\d.]+%: the vote .*scaling \+",
        " ".join(run("report table.csv --auto").out.split()),
    )


def spread(random, labels):
    return random.normal(size=(len(labels), 20)) * (1 + labels[:, None])


def proportions(random, labels):
    shapes = 1 + 0.15 * np.eye(8)[labels] + random.normal(0, 0.03, (len(labels), 8))
    return shapes * random.lognormal(size=(len(labels), 1))


def clouds(random, labels):
    return random.normal(size=(len(labels), 20)) + 0.8 * labels[:, None]


@pytest.mark.parametrize(
    ("kind", "metric"), [(spread, "canberra-abs"), (proportions, "cosine"), (clouds, "euclidean")]
)
def test_the_metric_suits_the_way_in_which_the_classes_differ(kind, metric):
    labels = np.arange(1000) % 2
    values = kind(np.random.default_rng(0), labels)
    rows = Training(values, labels, np.zeros(values.shape[1], bool), 2)
    choice = choose(rows, Auto())
    assert choice.method.metric == metric
    assert choice.tried[0].method == choice.method
    assert choice.steps[-1][1] == choice.tried[0].score


def test_a_tiny_class_does_not_hold_k_down():
    """Concept sums would allow k = 1 only."""
    labels = np.r_[np.arange(400) % 2, 2, 2]
    values = np.random.default_rng(0).normal(labels[:, None], size=(402, 2))
    method = choose(Training(values, labels, np.zeros(2, bool), 3), Auto()).method
    assert method.rule == "weighted"
    assert method.k > 9


def test_a_large_table_is_judged_on_a_sample_that_ignores_the_order(monkeypatch):
    monkeypatch.setattr(auto, "MOST_VOTERS", 200)
    monkeypatch.setattr(auto, "MOST_JUDGED", 100)
    values, labels = hidden_signal(5000)
    one, other = (choose(training(values[::step], labels[::step]), Auto()) for step in (1, -1))
    assert one.judged == 100
    assert (one.method, one.steps) == (other.method, other.steps)


def test_what_is_given_is_held_even_at_its_default(run):
    first = run(
        "report --auto --scale none --rule concept -k 4 --metric chebyshev --format json", as_file()
    ).json
    assert [first["scale"], first["rule"], first["k"], first["results"][0]["metric"]] == [
        "none",
        "concept",
        4,
        "chebyshev",
    ]
    assert run(first["command"].removeprefix("tui-knn")).json == first


def test_the_choice_never_looks_at_the_test_file(run):
    tests = (
        as_file("one.csv", seed=1),
        write("two.csv", "signal,word,u,v,w,x,y,z\n1e9,aaa,0,0,0,0,0,0"),
    )
    one, two = (run("report --auto --format json", as_file(), test).json for test in tests)
    assert all(one[name] == two[name] for name in ("k", "rule", "scale", "weights", "choice"))


def test_each_fold_chooses_and_the_trace_shows_its_setting(run):
    job = f"{as_file()} --auto --cv 3"
    (result,) = run(f"report {job} --format json").json["results"]
    (traced,) = run(f"trace {job} --format json").json["results"]
    assert [each["decision"] for each in traced["objects"]] == result["predictions"]
    assert {each["setting"]["k"] for each in traced["objects"]} == {
        each["k"] for each in result["folds"]
    }
    assert "Its fold chose k = " in run(f"trace {job} --object 1").out
    assert run(f"tune {job} --pick").status == 0


@pytest.mark.parametrize(
    ("options", "term"),
    [
        (
            "--metric euclidean --weights x=2,colour=0.5",
            "(2·(3−1))² 16 colour (0.5·[differ])² 0.25",
        ),
        ("--metric canberra --weights 'x = 0,5'", "0.5·|3−90|/|3+90| 29/62"),
        ("--metric manhattan --nominal-metric vdm", "‖(.167 .833)−(.667 .333)‖ 1"),
        ("--metric manhattan --scale rank", "|0.3333−0.1667|"),
    ],
)
def test_the_trace_shows_a_weight_or_a_profile_in_its_term(options, term, run):
    train = write("a", "x,colour,class\n1,red,A\n90,blue,B\n99,green,B")
    page = run(
        f"trace -k 1 --object 1 {options}", train, write("b", "x,colour,class\n3,blue,A")
    ).out
    assert term in " ".join(page.split())


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ("size=2", "no column"),
        ("class=2", "not in the distance"),
        ("signal=-1", "no weight"),
        ("signal", "Cannot read"),
        ("1-8=0", "Every weight is 0"),
        ("signal=1,1=2", "two weights"),
    ],
)
def test_bad_weights_are_refused(weights, words, run):
    outcome = run("report --weights", weights, as_file())
    assert outcome.status == 2
    assert words in outcome.err


async def test_one_key_chooses_and_goes_back():
    async with opened(as_file(), settings={"k": 3}) as user:
        await user.press("A")
        assert re.search(r"Chose k = .* Score [\d.]+% → [\d.]+%\. A goes back", user.words)
        tried = (await user.press("7")).partition("tried on the training objects")[2]
        assert "standardised, value differences" in tried
        assert "…" not in tried
        assert "k 3 · Euclidean · concept sums · unscaled" in await user.press("A")
        await user.press("A")
        chosen = user.session.plan.method
        await user.press("plus")
        assert user.session.plan.method == replace(chosen, k=chosen.k + 1)
        assert not user.session.request.auto


async def test_under_cross_validation_a_change_is_held_in_every_fold():
    async with opened(as_file(count=90), settings={"evaluation": Evaluation(cv=3)}) as user:
        assert "each of 3 folds" in await user.press("A")
        assert "k 6 " in await user.press("k 6 enter")
        assert [each.method.k for each in user.session.result.choices] == [6] * 3
        for pane in "124567":
            assert "Working" not in await user.press(pane)


async def test_weights_are_edited_and_a_column_left_out_in_the_data_pane():
    async with opened(as_file(), pane="data", settings={"scale": "standard"}) as user:
        await user.press("w 4 enter")
        assert re.search(r"signal .* ━━━━━━━━ 4 .* word .* ━━ 1 ", user.words)
        before = user.session.result.scores.total.score
        await user.press("space")
        after = user.session.result.scores.total.score
        assert f"Score {before:.1%} → {after:.1%}" in user.words
        assert after < before
