"""PLL Studio: find the true label among each item's candidates.

The names in `__all__` are the public API; every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pll_core.dataset import Dataset
    from pll_core.errors import InputError
    from pll_core.loading import load
    from pll_core.methods.estimator import make_method
    from pll_core.pipeline import disambiguate
    from pll_core.result import Result

__version__ = "0.1.0"
__all__ = ["Dataset", "InputError", "Result", "disambiguate", "load", "make_method"]

# Imported on first use, so that `pll --help` answers at once.
_HOMES = {
    "Dataset": "dataset",
    "InputError": "errors",
    "Result": "result",
    "disambiguate": "pipeline",
    "load": "loading",
    "make_method": "methods.estimator",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pll_core' has no attribute {name!r}")
    return getattr(import_module(f"pll_core.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
