"""The one way in which loops are compiled and cached."""

import contextlib
import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered, which vector instructions need; NaN and infinity keep their meaning.
FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
_KERNEL_IMPORT = re.compile(rb"^from clusterstudio\.kernels\.(\w+) import", re.MULTILINE)


@cache
def _source_hash(module: Path) -> str:
    """Covers the kernels that it imports: numba would keep a caller whose callee was edited."""
    source = module.read_bytes()
    digest = hashlib.sha256(source)
    for name in _KERNEL_IMPORT.findall(source):
        digest.update(_source_hash(module.with_name(f"{name.decode()}.py")).encode())
    return digest.hexdigest()[:16]


def _cache_folder() -> Path:
    # In a bundle, numba throws away whatever another executable has compiled.
    program = f"-{Path(sys.executable).stat().st_size}" if hasattr(sys, "frozen") else ""
    return platformdirs.user_cache_path("clusterstudio") / f"kernels{program}"


def warm_mark() -> Path:
    """A file that is there once the usual kernels are in the cache, as they now stand."""
    sources = [_source_hash(module) for module in sorted(Path(__file__).parent.glob("*.py"))]
    everything = repr((sources, __file__, sys.version, numba.__version__))
    return _cache_folder() / f"warm-{hashlib.sha256(everything.encode()).hexdigest()[:16]}"


class _Compilations(event.Listener):
    under_way = 0  # numba compiles on one thread at a time

    def on_start(self, _: event.Event) -> None:
        self.under_way += 1

    def on_end(self, _: event.Event) -> None:
        self.under_way -= 1


_COMPILATIONS = _Compilations()
event.register("numba:compile", _COMPILATIONS)


def is_compiling() -> bool:
    return _COMPILATIONS.under_way > 0


def _compiled(function: F, **flags: Any) -> F:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **flags)(function)
    module = Path(function.__code__.co_filename)
    folder = _cache_folder() / _source_hash(module)
    config: Any = numba.config
    users_own, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    # With no writable folder the kernel is compiled afresh in each process.
    with contextlib.suppress(RuntimeError):
        dispatcher.enable_caching()
    config.CACHE_DIR = users_own
    return cast(F, dispatcher)


def kernel(function: F) -> F:
    """Compile on first use, with fast arithmetic and without the GIL."""
    return _compiled(function, fastmath=FAST_MATH)


def exact_kernel(function: F) -> F:
    """The same with arithmetic as written, for loops whose ties must stay ties."""
    return _compiled(function, fastmath=False)


def inline_kernel(function: F) -> F:
    """A part of a kernel's inner loop, for which a call would cost more than the work."""
    return _compiled(function, fastmath=FAST_MATH, forceinline=True)
