"""The shape of the source and of its tests."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# What each package may import, beside itself and the modules at the top.
BELOW = {
    "data": set(),
    "knn": set(),
    "study": {"data", "knn"},
    "views": {"data", "knn", "study"},
    "api": {"data", "knn", "study", "views"},
    "classroom": {"data", "knn", "study", "views"},
    "app": {"data", "knn", "study", "views", "classroom"},
    "cli": {"data", "knn", "study", "views", "classroom", "app"},
}


def modules(folder):
    """Each module's tree, by its dotted name."""
    found = {}
    for path in (ROOT / folder).rglob("*.py"):
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        found[name.removesuffix(".__init__")] = ast.parse(path.read_text("utf-8"))
    return found


def imports(tree, known):
    """The known modules that a tree names, even lazily or inside a function."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names if each.name in known)
        elif isinstance(node, ast.ImportFrom) and node.module in known:
            for each in node.names:
                submodule = f"{node.module}.{each.name}"
                yield submodule if submodule in known else node.module


SOURCE = modules("tui_knn")
GRAPH = {name: set(imports(tree, SOURCE)) for name, tree in SOURCE.items()}


def package_of(name):
    _, package, *_ = f"{name}.".split(".")
    return package if package in BELOW else None


def test_no_modules_import_each_other():
    order = [*TopologicalSorter(GRAPH).static_order()]
    assert order.index("tui_knn.app.session") < order.index("tui_knn.app.app")


@pytest.mark.parametrize("package", [*BELOW, None])
def test_a_package_imports_only_those_below_it(package):
    entrances = {"tui_knn", "tui_knn.__main__"}
    allowed = {None, package, *BELOW.get(package, ())}
    upwards = {
        (name, other)
        for name in GRAPH.keys() - entrances
        for other in GRAPH[name]
        if package_of(name) == package and package_of(other) not in allowed
    }
    assert not upwards


def test_no_two_classes_share_a_name():
    nodes = (node for tree in SOURCE.values() for node in ast.walk(tree))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_test_imports_another():
    tests = modules("tests")
    imported = {other for tree in tests.values() for other in imports(tree, tests)}
    assert [name for name in imported if ".test_" in name] == []
