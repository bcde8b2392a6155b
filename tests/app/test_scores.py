"""The Matrix, Ranking and Tune panes."""

import re

import numpy as np
import pytest

from tests import lopsided
from tests.app.driving import opened
from tests.app.tables import hidden_signal, new_rows
from tests.lopsided import TEST, correct
from tests.making import rare_class, table, write
from tests.shared import DATA, entries, needs_shared
from tests.views.pages import assert_matrix, assert_ranking, words
from tui_knn.app import background
from tui_knn.study.request import Evaluation


async def test_the_matrix_and_ranking_panes():
    async with opened(*lopsided.files(), pane="matrix", show="chebyshev") as user:
        assert_matrix(words(user.screen), "chebyshev")
        assert_ranking(words(await user.press("5")))


async def test_from_the_ranking_to_a_matrix_to_its_objects():
    async with opened(pane="ranking") as user:
        assert "Canberra: Σ" in await user.press("up enter")
        await user.press("5 down enter right enter")
        assert "x4 = " in user.screen
        assert "1 of 1: class 2, assigned to 4" in user.screen
        await user.press("4 down right right right enter")
        assert "x1 = " in user.screen
        assert "so far" in await user.press("escape")


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_most_confused_pairs_lead_to_their_objects(size):
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    train = "\n".join(f"{10 * at + by} {c}" for at, c in enumerate(letters) for by in (0, 1))
    test = "10 Z\n" * 7 + "250 A\n" * 2 + "20 C"
    async with opened(write("a", train), write("b", test), pane="matrix", size=size) as user:
        assert re.search(r"Z as B \(?7.* A as Z \(?2", user.words)
        assert "7 objects of class Z, assigned to B" in await user.press("n")
        assert "1 of 2: class A, assigned to Z" in await user.press("n enter")


async def test_the_app_speaks_up_where_the_user_looks_and_in_its_own_keys():
    async with opened(rare_class(), pane=None, settings={"rule": "majority", "k": 25}) as user:
        assert "To find a better setting, press A." in user.words
        for pane in "45":
            await user.press(pane)
            assert (
                "never found: 0 of 5. To favour rare classes, choose equal priors in Setup"
                in user.words
            )


async def test_tune_follows_every_setting():
    how = {}
    async with opened(*lopsided.files(), pane="tune") as user:
        for key, change in (
            ("", {}),
            ("s", {"scale": "minmax"}),
            ("r", {"rule": "majority"}),
            ("t", {"ties": "first"}),
        ):
            page, how = words(await user.press(key)).replace("*", ""), how | change
            metric = "euclidean" if key == "s" else "chebyshev"
            scores = (100 * correct(metric, k, **how) / len(TEST) for k in range(1, 4))
            assert " ".join([metric.title(), *(f"{each:.1f}" for each in scores)]) in page


async def test_a_metric_has_one_star_at_most_and_a_flat_one_has_none():
    async with opened(sample="ball", pane="tune", size=(160, 48)) as user:
        stars = {
            found[1]: found[2].count("*")
            for found in re.finditer(r"│ \S (\w+) ((?: +[\d.]+\*?)+)", user.screen)
        }
    assert (stars["Pearson"], max(stars.values())) == (0, 1)


async def test_tune_reaches_the_k_in_use():
    async with opened(sample="iris", pane="tune", settings={"k": 33, "rule": "majority"}) as user:
        header = next(row for row in user.screen.split("\n") if "% correct" in row)
        assert "k=33" in header.split()


async def test_tune_comes_to_rest_with_any_number_of_metrics(monkeypatch):
    monkeypatch.setattr(background, "KEPT", 1)
    metrics = tuple(f"minkowski:{power}" for power in range(1, 14))
    async with opened(pane="tune", settings={"metrics": metrics}) as user:
        assert "Minkowski 13" in await user.press("end")


async def test_tune_adopts_a_cell_and_picks_k():
    async with opened(sample="wine", pane="tune", settings={"rule": "majority"}) as user:
        assert "Cover–Hart" in user.screen
        assert "k 6 · Canberra" in await user.press("right down enter")
        assert "training objects picks k =" in await user.press("l")
        assert "Test and training score" in await user.press("tab")


async def test_no_bayes_error_lies_above_an_error_beside_it():
    async with opened(sample="ball", pane="tune") as user:
        assert "too sparse" in user.words


async def test_a_large_table_opens_on_its_score_and_says_what_a_would_make_of_it(run):
    file = hidden_signal()
    (result,) = run("report --auto --format json", file).json["results"]
    score = f"{result['correct'] / result['objects']:.1%}"
    async with opened(file, pane=None, forecast=True) as user:
        assert "Total accuracy" in user.screen
        assert f"Press A for a score of {score}" in user.words
        assert f"Score {score}" in await user.press("A")
        assert "Press A for" not in user.words
        assert "A would do no better" in await user.press("t")
    async with opened(pane=None, forecast=True) as user:
        assert "DISTANCES" in user.screen
        assert "Press A" not in await user.press("4")


async def test_new_rows_with_no_classes_leave_the_scores_to_cross_validation(run):
    train, new = new_rows()
    results = run("report --cv 5 --metric euclidean --format json", train).json["results"]
    score = f"{100 * results[0]['correct'] / 120:.1f}"
    async with opened(train, new) as user:
        assert "1 of 12" in await user.press("space")
        for pane, figure in ("4", f"Score {score}%"), ("5", "/120"), ("7", f" {score}"):
            assert figure in await user.press(pane)
            assert "Cross-validation on the training objects" in user.words
        await user.press("4 n enter")
        assert "wrong, it is" in user.words
        assert "1 of 12" in await user.press("escape")


async def test_two_classes_have_an_auc_and_a_rare_one_has_cut_offs(run):
    file = rare_class()
    report = run("report --metric euclidean --cv 5 --format json", file).json
    settings = {"evaluation": Evaluation(cv=5), "metrics": ("euclidean",)}
    async with opened(file, pane="matrix", settings=settings) as user:
        assert f"AUC {report['results'][0]['auc']:.3f}" in user.words
        pages = user.words + (await user.press("pagedown"), user.words)[1]
    assert report["cut_offs"]
    for each in report["cut_offs"]:
        assert f"{each['share']:g} {each['found']} of 15" in pages


async def test_the_score_in_runs_stands_beside_one_that_twins_flatter(run):
    draw = np.random.default_rng(0)
    values, labels = draw.normal(size=(80, 3)), draw.choice([*"ab"], 80)
    file = table(values.repeat(3, axis=0), labels.repeat(3))
    in_runs = run("report -k 1 --metric euclidean --format json", file).json["in_runs"]
    async with opened(file, settings={"k": 1, "metrics": ("euclidean",)}) as user:
        for pane in "45":
            await user.press(pane)
            assert f"shuffled, but {in_runs['score']:.1%}" in user.words


@needs_shared
@pytest.mark.parametrize(
    "pair", entries("data/expected.toml", "pair"), ids=lambda pair: pair["train"]
)
async def test_the_lab_pairs_in_the_app(pair):
    async with opened(DATA / pair["train"], DATA / pair["test"], pane="matrix") as user:
        for metric in "euclidean", "canberra", "chebyshev", "manhattan", "pearson":
            assert "({}/{})".format(*pair[metric]) in user.screen
            await user.press("m")


@needs_shared
async def test_pendigits_in_the_app():
    published = entries("data/expected.toml", "published")
    settings = {"k": 1, "rule": "majority", "ties": "first", "metrics": ("euclidean",)}
    async with opened(
        DATA / published["train"], DATA / published["test"], pane="ranking", settings=settings
    ) as user:
        for percent in published["percent"]:
            assert f"{percent:.2f}%" in user.screen
            await user.press("plus")
