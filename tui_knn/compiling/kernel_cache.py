"""Compiling kernels, and keeping them between runs.

Numba's own store has an index that points to numbered files, and if the two get out of step it
serves the wrong code. Here a kernel is one file, signed with all that it was compiled from.
"""

import inspect
import pickle
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.extending import register_jitable

SIGNATURE = 32  # bytes


class KernelFile:
    def __init__(self, path: Path, origin: bytes) -> None:
        self._path, self._origin = path, origin

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            stored = self._path.read_bytes()
            if stored[:SIGNATURE] == self._signature(key, stored[SIGNATURE:]):
                return pickle.loads(stored[SIGNATURE:])
        return None

    def save(self, key: Any, kernel: Any) -> None:
        """A file that is cut short, or that two processes write at once, fails its signature."""
        content = dumps(kernel)
        with suppress(OSError):
            self._path.write_bytes(self._signature(key, content) + content)

    def _signature(self, key: Any, content: bytes) -> bytes:
        _, processor, _ = key
        return sha256(self._origin + repr(processor).encode() + content).digest()


@cache
def make_compilable(function: Any) -> None:
    """Let kernels call a function that is written for NumPy."""
    register_jitable(forceinline=True)(function)


def compiled(function: Any, signature: Any, recipe: tuple[Any, ...], sources: list[Any]) -> Any:
    """`recipe` and the files that define the `sources` must together settle what it does."""
    # Scratch space comes from the caller, so Numba can leave out its reference counting.
    kernel = numba.njit(nogil=True, error_model="numpy", _nrt=False)(function)
    with suppress(RuntimeError):  # no folder at all can be written to
        kernel.enable_caching()
        label = f"{function.__name__} {recipe} {sys.version} {numba.__version__}".encode()
        path = Path(kernel._cache.cache_path, f"scan-{sha256(label).hexdigest()[:16]}.kernel")
        code = b"".join(Path(inspect.getfile(source)).read_bytes() for source in sources)
        kernel._cache._cache_file = KernelFile(path, label + code)
        # Numba would first get ready to compile, which takes longer than importing it does.
        kernel._cache.load_overload = kernel._cache._load_overload
        rtsys.initialize(kernel.targetctx)
    kernel.compile(signature)
    kernel.disable_compile()
    return kernel
