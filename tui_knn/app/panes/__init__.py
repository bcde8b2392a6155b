"""The panes, in the order of their keys."""

from tui_knn.app.panes.data import DataPane
from tui_knn.app.panes.map import MapPane
from tui_knn.app.panes.matrix import MatrixPane
from tui_knn.app.panes.pane import Pane
from tui_knn.app.panes.ranking import RankingPane
from tui_knn.app.panes.setup import SetupPane
from tui_knn.app.panes.suspects import SuspectsPane
from tui_knn.app.panes.trace import TracePane
from tui_knn.app.panes.tune import TunePane
from tui_knn.views.command import PANES

_KINDS = DataPane, SetupPane, TracePane, MatrixPane, RankingPane, MapPane, TunePane
PANE_KINDS: dict[str, type[Pane]] = dict(zip(PANES, _KINDS, strict=True))
PANE_KINDS["suspects"] = SuspectsPane
