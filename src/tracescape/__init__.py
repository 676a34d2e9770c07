"""From measurements at scattered stations to validated maps and trends."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command and each job start without numba and xarray.
    if name == "mann_kendall":
        return import_module("tracescape.trends.cube").mann_kendall
    raise AttributeError(f"module 'tracescape' has no attribute {name!r}")
