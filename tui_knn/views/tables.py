from functools import partial  # SHIM
from typing import Any  # SHIM

from tui_knn.views import scores  # SHIM
from tui_knn.views.document import as_listing, table_lines  # SHIM
from tui_knn.views.scores import FIGURE_TITLES as FIGURE_TITLES  # SHIM
from tui_knn.views.scores import RATE_TITLE as RATE_TITLE  # SHIM
from tui_knn.views.scores import RULED_LINES as RULED_LINES  # SHIM
from tui_knn.views.scores import SHORT_NAME as SHORT_NAME  # SHIM
from tui_knn.views.scores import SIDES as SIDES  # SHIM
from tui_knn.views.scores import confusions_table as confusions_table  # SHIM
from tui_knn.views.scores import count_cell as count_cell  # SHIM
from tui_knn.views.scores import ranking_verdict as ranking_verdict  # SHIM
from tui_knn.views.scores import scores_line as scores_line  # SHIM
from tui_knn.views.scores import totals_line as totals_line  # SHIM
from tui_knn.views.scores import undecorated as undecorated  # SHIM


def _with_old_calls(table: Any) -> Any:  # SHIM
    table.lines, table.header_lines = partial(table_lines, table), 2  # SHIM
    table.width = as_listing(table).width  # SHIM
    return table  # SHIM


def matrix_table(*given: Any, short: bool = False, **more: Any) -> Any:  # SHIM
    return _with_old_calls(scores.matrix_table(*given, short=SHORT_NAME * short, **more))  # SHIM


def ranking_table(*given: Any) -> Any:  # SHIM
    return _with_old_calls(scores.ranking_table(*given))  # SHIM
