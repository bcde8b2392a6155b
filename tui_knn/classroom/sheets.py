"""An exercise's question sheet, and the lecturer's key to all of them."""

from collections.abc import Iterable, Iterator, Mapping

from tui_knn.study.plan import Plan
from tui_knn.study.run import ranked
from tui_knn.views.data import objects_table
from tui_knn.views.document import Block, as_lines
from tui_knn.views.report import label_names
from tui_knn.views.table import Listing
from tui_knn.views.text import line

SHEET_WIDTH = 80
KEY_WIDTH = 400  # a set keeps to one line
PEARSON = "r = Σuv / √(Σu²·Σv²), with u = xi − mean(x) and v = yi − mean(y)."
QUESTIONS = (
    "1. Find each test object's distance to every training object, to three decimals.",
    "2. For each test object, add up the distances to the {} nearest of each class.",
    "3. Give it the class with the smallest sum. If that sum is shared, the object is not covered.",
    "4. Fill in the confusion matrix, with each class's accuracy, coverage and True Positive Rate.",
    "5. Do so for each metric, and rank the metrics by their correct answers. Which is best?",
)


def questions(name: str, plan: Plan) -> Iterator[str]:
    experiment, everything = plan.experiment, slice(None)
    blocks: list[Block] = [
        line(f"k nearest neighbours: set {name}"),
        line("The training system, also in train.txt:"),
        objects_table(experiment, range(len(experiment.train_rows)), everything, tested=False),
        line("The test system, also in test.txt:"),
        objects_table(experiment, range(len(experiment)), everything, tested=True),
        Listing(
            ["metric", "distance"], ([r.title, r.definite.distance.formula] for r in plan.runs), "<"
        ),
        line(PEARSON),
        *(line(each.format(plan.k)) for each in QUESTIONS),
    ]
    return _plain(blocks, SHEET_WIDTH)


def key(plans: Mapping[str, Plan], seed: int) -> Iterator[str]:
    def cells(name: str, plan: Plan) -> Iterator[str]:
        results = [run.result() for run in plan.runs]
        yield name
        for result in results:
            decisions = label_names(plan.dataset, result.decisions.tolist())
            yield f"{' '.join(each or '-' for each in decisions)} ({result.scores.total.correct})"
        yield ranked(results)[0][1].run.title

    titles = [run.title for run in next(iter(plans.values())).runs]
    blocks: list[Block] = [
        line(f"The key for seed {seed}: each decision, - if not covered, and the number right."),
        Listing(["set", *titles, "best"], ([*cells(*each)] for each in plans.items()), "<"),
    ]
    return _plain(blocks, KEY_WIDTH)


def _plain(blocks: Iterable[Block], width: int) -> Iterator[str]:
    return (f"{each.plain.rstrip()}\n" for each in as_lines(blocks, width))
