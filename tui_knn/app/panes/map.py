"""The Map pane: the object among its neighbours."""

from dataclasses import replace

import numpy as np
from textual import events
from textual.binding import Binding

from tui_knn.app.keys import arrows, key
from tui_knn.app.panes.objects import BACK, NEXT_ERROR, OBJECT_KEYS, WHAT_IF, ObjectPane
from tui_knn.app.widgets import Framed
from tui_knn.arrays import Floats
from tui_knn.knn.method import Method
from tui_knn.knn.scales import SCALES
from tui_knn.study.projection import EMPTY, Axes, Plane, Viewport, telling_pair
from tui_knn.views.explanation import Explanation
from tui_knn.views.plots import LABEL_WIDTH, MapLayers, map_legend, map_lines, round_step
from tui_knn.views.text import beside, clip, line, wrap

LEGEND_WIDTH = 16
FEW = 100  # training objects. Among more, the ball is too small for its shape to matter
MOST_TRIMMED = 3  # times fewer rows or columns, to keep the ball round
PLOT_ORIGIN = 2 + LABEL_WIDTH, 2  # past the frame and the labels


class MapPane(ObjectPane):
    BINDINGS = [
        *arrows("Another object, or move the copy", "object"),
        key("z", "zoom", "Zoom to the neighbourhood, and back", hint="zoom"),
        key("space", "lift", "Lift a copy, to move with the arrows or the mouse", hint="copy"),
        key("tab", "axis(0)", "Next attribute across; shift+tab is for up", hint="axis"),
        key("shift+tab", "axis(1)"),
        key("v", "components", "View the first two principal components", hint="components"),
        NEXT_ERROR,
        *OBJECT_KEYS,
    ]
    HELP = "↑↓ z space tab v n +- m"
    TERMS = {
        "ball": "All points as near as the k-th neighbour. Under concept sums each class has one.",
        "region": "The ground shows the class that an object would get there. Stipple is a tie.",
        "dots": "In a crowd, the objects that stand on their own class's ground.",
        "components": "The two directions in which the training objects vary most.",
    }

    def reset(self) -> None:
        self._axes: list[int] = []
        self._components = self._zoomed = False
        self._explanation: Explanation | None = None
        self._layers: MapLayers | None = None
        self._drawn_in = 0, 0  # the columns and rows that there was room for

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
            self._layers = self._layers_of(explanation, *size)

    def content(self, width: int, height: int) -> Framed:
        explanation, layers = self._explanation, self._layers
        if explanation and not self._numeric:
            return Framed(wrap("The map needs a numeric attribute, and this data has none.", width))
        if not (explanation and layers):
            return self.waiting()
        plot = map_lines(layers, explanation, self.paints)
        legend = map_legend(layers, explanation, self.paints, LEGEND_WIDTH, height - 3)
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

    def _layers_of(self, explanation: Explanation, columns: int, rows: int) -> MapLayers | None:
        value, case = self.session.background.value, explanation.case
        self._axes = self._axes or [*telling_pair(case.model.space)]
        chosen = self._axes[0] % self._numeric, self._axes[1] % self._numeric
        axes: Axes = None if self._components and self._numeric > 2 else chosen
        plane = value(Plane, case.run.experiment, case.model.space, axes)
        if plane is None:
            return None
        view = self._viewport(plane, explanation, columns, rows)
        shown = value(plane.shown, view, patience=0.1)
        if shown is None:
            return None
        if not plane.is_whole_space:
            return MapLayers(plane, view, shown)
        fold = None if case.number is None else int(case.run.experiment.fold_of[case.number])
        regions = value(plane.regions, case.run, fold, view, patience=0.1)
        return MapLayers(plane, view, shown, regions, plane.distances(case, view))

    def _viewport(
        self, plane: Plane, explanation: Explanation, columns: int, rows: int
    ) -> Viewport:
        here = plane.place(explanation.case.point.numbers)
        # The ground stays still under a what-if, until that walks off the edge.
        last, same_room = self._layers, self._drawn_in == (columns, rows)
        stays = explanation.case.number is None and same_room
        if stays and last and last.plane is plane and last.view.cells(here)[0] != EMPTY:
            return last.view
        self._drawn_in = columns, rows
        whole = Viewport.around(plane.corners, columns, rows)
        if whole.cells(here)[0] == EMPTY:
            whole = Viewport.around(np.vstack([plane.corners, here]), columns, rows)
        if not self._zoomed:
            keeps_shape = plane.is_whole_space and len(plane.points) <= FEW
            is_near = whole.stretch <= MOST_TRIMMED
            return whole.to_one_scale(trimmed=True) if keeps_shape and is_near else whole
        working = explanation.working
        voters = explanation.voting
        if explanation.rule.per_class:
            voters = working.voters(working.standing[0])
        reach = np.hypot(*(plane.points[working.rows[voters]] - here).T).max() or whole.width
        close = Viewport.around(here + np.array([[-1.5], [1.5]]) * reach, columns, rows)
        unit = min(close.to_one_scale().width, whole.to_one_scale().width * 0.75)
        return replace(close, width=unit, height=2 * unit)

    def _put(self, to: Floats) -> None:
        if self._explanation and self._layers:
            values = self._layers.plane.moved(self._explanation.case, to, self._layers.view)
            self.session.move(self.session.cursor.trying(values))

    async def action_move(self, rows: int, columns: int) -> None:
        if not self.session.cursor.what_if:
            super().action_move(rows, columns)
            return
        await self.catch_up()
        if self._explanation and self._layers:
            view, point = self._layers.view, self._explanation.case.point
            across, up = map(round_step, (view.width, view.height / 2))
            step = np.array([across * columns, -up * np.sign(rows)])
            self._put(self._layers.plane.place(point.numbers)[0] + step)

    def action_lift(self) -> None:
        cursor, values = self.session.cursor, self.session.values_in_view()
        if values:
            self.session.move(
                cursor.at(cursor.position) if cursor.what_if else cursor.trying(values)
            )

    def action_zoom(self) -> None:
        self._zoomed, self._layers = not self._zoomed, None

    def action_axis(self, axis: int) -> None:
        count = self._numeric
        if self._axes and count:
            self._components = False
            self._axes[axis] = (self._axes[axis] + 1) % count
            if self._axes[axis] == self._axes[1 - axis] % count:
                self._axes[axis if count > 2 else 1 - axis] += 1

    def action_components(self) -> None:
        if self._numeric > 2:
            self._components = not self._components
        else:
            self.session.say("Every numeric attribute is in view already.")

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._point_at(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._point_at(event)

    def _point_at(self, event: events.MouseEvent) -> None:
        column, row = event.x - PLOT_ORIGIN[0], event.y - PLOT_ORIGIN[1]
        view = self._layers and self._layers.view
        if view and 0 <= column < view.columns and 0 <= row < view.rows:
            self._put(view.centres()[row, column])
            self.changed()
