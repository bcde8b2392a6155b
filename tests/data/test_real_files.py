"""Other people's files, where they lie beside the checkout."""

import numpy as np
import pytest

from tests.shared import DATA, entries, needs_shared
from tui_knn.data.load import UnclearClass, load
from tui_knn.data.options import ReadOptions

pytestmark = needs_shared


@pytest.mark.parametrize("entry", entries("data/expected.toml", "file"), ids=lambda e: e["path"])
def test_a_real_file(entry):
    path = str(DATA / entry["path"])
    label = entry["options"][1] if "options" in entry else None
    dataset = load(path, options=ReadOptions(label=label))
    assert len(dataset.attributes) == entry["attributes"]
    assert sorted(np.bincount(dataset.train.labels)) == entry["class_sizes"]
    if label:
        with pytest.raises(UnclearClass):
            load(path)
