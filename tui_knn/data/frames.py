from tui_knn.data.formats.stored import Schema as Schema  # SHIM
from tui_knn.data.formats.stored import numbers_in as numbers_in  # SHIM
from tui_knn.data.formats.stored import read_training as read_training  # SHIM
