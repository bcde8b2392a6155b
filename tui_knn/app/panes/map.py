"""The Map pane: the object among its neighbours."""

from dataclasses import replace

import numpy as np
from textual.binding import Binding

from tui_knn.app.keys import arrows, key
from tui_knn.app.panes.objects import BACK, GO_TO, NEXT_ERROR, WHAT_IF, ObjectPane
from tui_knn.app.widgets import Framed
from tui_knn.knn.method import Method
from tui_knn.knn.scales import SCALES
from tui_knn.study.projection import EMPTY, Plane, Viewport
from tui_knn.views.explanation import Explanation
from tui_knn.views.plots import LABEL_WIDTH, MapLayers, map_legend, map_lines, round_step
from tui_knn.views.text import beside, clip, line, wrap

LEGEND_WIDTH = 16
FEW = 100  # training objects. Among more, the ball is too small for its shape to matter
MOST_TRIMMED = 3  # times fewer rows or columns, to keep the ball round


class MapPane(ObjectPane):
    BINDINGS = [
        *arrows("Another object, or move a what-if", "object"),
        key("z", "zoom", "Zoom to the neighbourhood, and back", hint="zoom"),
        WHAT_IF,
        NEXT_ERROR,
        GO_TO,
    ]
    HELP = "↑↓ z w n g +- m"
    TERMS = {
        "ball": "All points as near as the k-th neighbour. Under concept sums each class has one.",
        "region": "The ground shows the class that an object would get there. Stipple is a tie.",
        "dots": "In a crowd, the objects that stand on their own class's ground.",
        "PC1, PC2": "The two directions in which the training objects vary most.",
    }

    def reset(self) -> None:
        self._zoomed = False
        self._explanation: Explanation | None = None
        self._layers: MapLayers | None = None

    def hints(self) -> list[Binding]:
        if self.session.cursor.what_if:
            return [key("right", "move(0, 1)", shown="←↑↓→", hint="move"), WHAT_IF, BACK]
        return super().hints()

    @property
    def _numeric(self) -> int:
        return self.session.plan.experiment.numeric if self.session.plan else 0

    def update(self) -> None:
        explanation = self._explanation = self.session.explanation()
        size = self.room[0] - 2 - LABEL_WIDTH - LEGEND_WIDTH, max(self.room[1] - 4, 2)
        if explanation and self._numeric:
            self._layers = self._layers_of(explanation, size)

    def content(self, width: int, height: int) -> Framed:
        explanation, layers = self._explanation, self._layers
        if explanation and not self._numeric:
            return Framed(wrap("The map needs a numeric attribute, and this data has none.", width))
        if not (explanation and layers):
            return self.waiting()
        plot = map_lines(layers, explanation, self.colours)
        legend = map_legend(layers, explanation, self.colours, LEGEND_WIDTH, height - 3)
        across, up = (clip(title, 20) for title in layers.plane.titles)
        scale, note = explanation.case.model.method.scale, explanation.case.run.caveat
        titles = [f"↑ {up}", f"→ {across}"] if up else [f"→ {across}"]
        if scale != Method.scale:
            titles.append(SCALES[scale].title)
        lines = [
            line("   ".join(titles), style="dim"),
            *beside([plot, legend], [LABEL_WIDTH + layers.view.columns + 1, LEGEND_WIDTH], " "),
            *wrap(note or explanation.sentence(), width),
        ]
        count, footing = len(explanation.case.values), ""
        if not layers.plane.is_whole_space:
            footing = f"neighbours come from all {count} attributes, not from this view"
        elif layers.view.stretch > 1.1:
            footing = "the axes differ in scale; z shows the ball's true shape"
        return Framed(lines, explanation.title(width - 2), footing)

    def _layers_of(self, explanation: Explanation, size: tuple[int, int]) -> MapLayers | None:
        value, case = self.session.background.value, explanation.case
        axes = None if self._numeric > 2 else (0, self._numeric - 1)
        plane = value(Plane, case.run.experiment, case.model.space, axes)
        if plane is None:
            return None
        view = self._viewport(plane, explanation, size)
        shown = value(plane.shown, view, patience=0.1)
        if shown is None:
            return None
        if not plane.is_whole_space:
            return MapLayers(plane, view, shown)
        fold = None if case.number is None else int(case.run.experiment.fold_of[case.number])
        regions = value(plane.regions, case.run, fold, view, patience=0.1)
        return MapLayers(plane, view, shown, regions, plane.distances(case, view))

    def _viewport(self, plane: Plane, explanation: Explanation, size: tuple[int, int]) -> Viewport:
        here = plane.place(explanation.case.point.numbers)
        whole = Viewport.around(plane.corners, *size)
        if whole.cells(here)[0] == EMPTY:
            whole = Viewport.around(np.vstack([plane.corners, here]), *size)
        if not self._zoomed:
            keeps_shape = plane.is_whole_space and len(plane.points) <= FEW
            is_near = whole.stretch <= MOST_TRIMMED
            return whole.to_one_scale(trimmed=True) if keeps_shape and is_near else whole
        working = explanation.working
        voters = explanation.voting
        if explanation.rule.per_class:
            voters = working.voters(working.standing[0])
        reach = np.hypot(*(plane.points[working.rows[voters]] - here).T).max() or whole.width
        close = Viewport.around(here + np.array([[-1.5], [1.5]]) * reach, *size)
        unit = min(close.to_one_scale().width, whole.to_one_scale().width * 0.75)
        return replace(close, width=unit, height=2 * unit)

    async def action_move(self, rows: int, columns: int) -> None:
        if not self.session.cursor.what_if:
            super().action_move(rows, columns)
            return
        await self.catch_up()
        if self._explanation and self._layers:
            plane, view, case = self._layers.plane, self._layers.view, self._explanation.case
            across, up = map(round_step, (view.width, view.height / 2))
            step = np.array([across * columns, -up * np.sign(rows)])
            values = plane.moved(case, plane.place(case.point.numbers)[0] + step, view)
            self.session.move(self.session.cursor.trying(values))

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
