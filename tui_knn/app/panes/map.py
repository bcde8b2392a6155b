"""The Map pane: the object among its neighbours."""

from dataclasses import replace

import numpy as np
from rich.text import Text
from textual import events
from textual.binding import Binding

from tui_knn.app.cursor import DECISION
from tui_knn.app.panes.object_pane import NEXT_ERROR, OBJECT_KEYS, WHILE_PLAYING, ObjectPane
from tui_knn.app.panes.pane import arrows
from tui_knn.app.widgets.canvas import Changed, framed, key
from tui_knn.arrays import Floats
from tui_knn.knn.method import Method
from tui_knn.knn.scales import SCALES
from tui_knn.study.projection import EMPTY, Axes, Plane, Viewport, telling_pair
from tui_knn.views import map as drawing
from tui_knn.views.explanation import Explanation
from tui_knn.views.map import LABEL_WIDTH, Picture
from tui_knn.views.plots import round_step
from tui_knn.views.text import beside, clip, line, wrap

LEGEND_WIDTH = 16
FEW = 100  # training objects. Among more, the ball is too small for its shape to matter
MOST_TRIMMED = 3  # times fewer rows or columns, to keep the ball round
PLOT_ORIGIN = 2 + LABEL_WIDTH, 2  # past the frame and the labels
MOVING = [
    key("←↑↓→", "move(0, 0)", hint="move"),
    key("w", "what_if", hint="type"),
    key("a", "all_objects", hint="put back"),
]


class MapPane(ObjectPane):
    BINDINGS = [
        *arrows("Change object, or move a what-if", "object"),
        key("z", "zoom", "Zoom to the neighbourhood, and back", hint="zoom"),
        key(
            "space",
            "lift",
            "Lift a copy of the object, to move with the arrows or the mouse",
            hint="move a copy",
        ),
        key("x", "axis(0)", "Put the next attribute on the x axis", "x", "axis"),
        key("y", "axis(1)", "Put the next attribute on the y axis"),
        key(
            "v",
            "components",
            "Show the first two principal components, and back",
            hint="components",
        ),
        NEXT_ERROR,
        *OBJECT_KEYS,
    ]
    TERMS = {
        "ball": (
            "All points as near as the k-th neighbour: a circle, diamond or square, by the "
            "metric. Under the concept rule each class has its own."
        ),
        "region": (
            "The ground shows which class an object would get there. Stippled ground is not "
            "covered."
        ),
        "crowded cell": (
            "A cell with many training objects shows its commonest class. In a crowd, those on "
            "their own class's ground are dots."
        ),
        "components": "The two directions in which the training objects vary most.",
    }

    def reset(self) -> None:
        self._axes: list[int] = []
        self._components = self._zoomed = False
        self._explanation: Explanation | None = None
        self._picture: Picture | None = None
        self._drawn_in = 0, 0  # the columns and rows that there was room for

    def hints(self) -> list[Binding]:
        if self.session.playing:
            return WHILE_PLAYING
        if self.session.cursor.what_if:
            return MOVING
        moving, zoom, lift, *views = super().hints()[:5]
        return [moving, zoom, *views, lift] if self._numeric > 2 else [moving, zoom, lift]

    @property
    def _numeric(self) -> int:
        return self.session.plan.experiment.numeric if self.session.plan else 0

    def update(self, width: int, height: int) -> None:
        self._explanation = explanation = self.session.explanation()
        size = width - 6 - LABEL_WIDTH - LEGEND_WIDTH, max(height - 6, 2)
        self._picture = (
            self._picture_of(explanation, *size) if explanation and self._numeric else None
        )

    def content(self, width: int, height: int) -> list[Text]:
        explanation, picture, inner = self._explanation, self._picture, width - 4
        if explanation and not self._numeric:
            return framed(
                wrap("The map needs a numeric attribute, and this data has none.", inner),
                width,
                height,
            )
        if not (explanation and picture):
            return self.waiting(width, height)
        plot = drawing.draw(picture, explanation, self.paints)
        legend = drawing.legend(picture, explanation, self.paints, LEGEND_WIDTH, height - 5)
        across, up = (clip(title, 20) for title in picture.plane.titles)
        scale, note = explanation.case.model.method.scale, explanation.case.run.caveat
        titles = [
            f"↑ {up}" if up else "",
            f"→ {across}",
            SCALES[scale].title if scale != Method.scale else "",
        ]
        axes = "   ".join(filter(None, titles))
        lines = [
            line(axes, style="dim"),
            *beside([plot, legend], [LABEL_WIDTH + picture.view.columns + 1, LEGEND_WIDTH], " "),
        ]
        count = len(explanation.case.values)
        footing = f"neighbours come from all {count} attributes, not from this view"
        if picture.plane.is_whole_space:
            footing = "the axes differ in scale; z shows the ball's true shape"
            footing *= picture.view.stretch > 1.1
        return framed(
            lines + wrap(note or explanation.sentence(), inner),
            width,
            height,
            explanation.title(inner - 2),
            footing,
        )

    def _picture_of(self, explanation: Explanation, columns: int, rows: int) -> Picture | None:
        value, case = self.session.background.value, explanation.case
        self._axes = self._axes or [*telling_pair(case.model.space)]
        chosen = self._axes[0] % self._numeric, self._axes[1] % self._numeric
        axes: Axes = None if self._components and self._numeric > 2 else chosen
        plane = value(Plane, case.run.experiment, case.model.space, axes)
        if plane is None:
            return None
        view = self._viewport(plane, explanation, columns, rows)
        shown = value(plane.shown, view, patience=0.1)
        if shown is None or not plane.is_whole_space:
            return None if shown is None else Picture(plane, view, shown)
        fold = None if case.number is None else int(case.run.experiment.fold_of[case.number])
        regions = value(plane.regions, case.run, fold, view, patience=0.1)
        return Picture(plane, view, shown, regions, plane.distances(case, view))

    def _viewport(
        self, plane: Plane, explanation: Explanation, columns: int, rows: int
    ) -> Viewport:
        here = plane.place(explanation.case.point.numbers)
        # The ground stays still under a what-if, until that walks off the edge.
        last, same_room = self._picture, self._drawn_in == (columns, rows)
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
        voters = (
            working.voters(working.standing[0])
            if explanation.rule.per_class
            else explanation.voting
        )
        reach = np.hypot(*(plane.points[working.rows[voters]] - here).T).max() or whole.width
        close = Viewport.around(here + np.array([[-1.5], [1.5]]) * reach, columns, rows)
        unit = min(close.to_one_scale().width, whole.to_one_scale().width * 0.75)
        return replace(close, width=unit, height=2 * unit)

    def _put(self, to: Floats) -> None:
        explanation, picture, cursor = (
            self.session.explanation(),
            self._picture,
            self.session.cursor,
        )
        if explanation and picture:
            cursor.what_if = picture.plane.moved(explanation.case, to, picture.view)
            cursor.step = DECISION

    def action_move(self, rows: int, columns: int) -> None:
        explanation, picture = self.session.explanation(), self._picture
        if not (explanation and picture and self.session.cursor.what_if):
            super().action_move(rows, columns)
            return
        across, up = map(round_step, (picture.view.width, picture.view.height / 2))
        step = np.array([across * columns, -up * np.sign(rows)])
        self._put(picture.plane.place(explanation.case.point.numbers)[0] + step)

    def action_lift(self) -> None:
        cursor = self.session.cursor
        if self.session.plan:
            cursor.what_if = None if cursor.what_if else self.session.values_in_view()

    def action_zoom(self) -> None:
        self._zoomed, self._picture = not self._zoomed, None

    def action_axis(self, axis: int) -> None:
        if self._axes and (count := self._numeric):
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
        if (
            (picture := self._picture)
            and 0 <= column < picture.view.columns
            and 0 <= row < picture.view.rows
        ):
            self._put(picture.view.centres()[row, column])
            self.post_message(Changed())
