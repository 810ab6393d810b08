"""PLL Studio: find the true label among each item's candidates.

The names in `__all__` are the public API; every submodule is private.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pll_core.moved_modules import MovedModules

if TYPE_CHECKING:
    from pll_core.data.dataset import Dataset
    from pll_core.data.outcomes import NONE, NOT_A_FACE
    from pll_core.figures.explanation import plot_explanation
    from pll_core.figures.map import plot_map
    from pll_core.inference.pipeline import disambiguate
    from pll_core.inference.result import Result
    from pll_core.methods.estimator import make_method
    from pll_core.project.project import Project
    from pll_core.readers.load import load
    from pll_core.runtime.errors import InputError

__version__ = "0.2.0"
__all__ = [
    "NONE",
    "NOT_A_FACE",
    "Dataset",
    "InputError",
    "Project",
    "Result",
    "disambiguate",
    "load",
    "make_method",
    "plot_explanation",
    "plot_map",
]

# Imported on first use, so that `pll --help` answers at once.
_HOMES = {
    "NONE": "data.outcomes",
    "NOT_A_FACE": "data.outcomes",
    "Dataset": "data.dataset",
    "InputError": "runtime.errors",
    "Project": "project.project",
    "plot_explanation": "figures.explanation",
    "plot_map": "figures.map",
    "Result": "inference.result",
    "disambiguate": "inference.pipeline",
    "load": "readers.load",
    "make_method": "methods.estimator",
}
sys.meta_path.append(MovedModules())


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pll_core' has no attribute {name!r}")
    return getattr(import_module(f"pll_core.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
