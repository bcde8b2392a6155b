from tui_knn.data.dataset import NamedArray as NamedArray  # SHIM
from tui_knn.data.dataset import attributes_of as attributes_of  # SHIM
from tui_knn.data.dataset import is_frame as is_frame  # SHIM
