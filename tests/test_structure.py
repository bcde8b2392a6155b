"""The shape of the source."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import tui_knn

ROOT = Path(tui_knn.__file__).parent


def imports(path):
    """The modules that it names, even in a function or only for its types."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{each.name}" for each in node.names)


def test_the_apps_modules_import_each_other_in_one_direction():
    graph = {
        ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): set(imports(path))
        for path in (ROOT / "app").rglob("*.py")
    }
    order = [*TopologicalSorter(graph).static_order()]
    assert order.index("tui_knn.app.session") < order.index("tui_knn.app.app")
