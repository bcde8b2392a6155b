"""Keeping compiled kernels between runs.

Numba's own store has an index that points to numbered files, and if the two get out of step it
serves the wrong code. Here a kernel is one file, signed with all that it was compiled from.
"""

import pickle
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.core.serialize import dumps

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


def keep_between_runs(kernel: Any, name: str, sources: list[str]) -> None:
    """`name` and the code in the `sources` must together settle what the kernel does."""
    with suppress(RuntimeError):  # no folder at all can be written to
        kernel.enable_caching()
        label = f"{name} {sys.version} {numba.__version__}".encode()
        path = Path(kernel._cache.cache_path, f"scan-{sha256(label).hexdigest()[:16]}.kernel")
        code = b"".join(Path(source).read_bytes() for source in sources)
        kernel._cache._cache_file = KernelFile(path, label + code)
