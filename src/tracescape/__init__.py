"""From measurements at scattered stations to validated maps and trends."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each is imported on first use, so that the command and each job start without numba and xarray.
_MODULE_OF = {
    # Models and their validation
    "AutoRegressor": "estimators.auto",
    "AutoClassifier": "estimators.auto",
    "KrigingRegressor": "estimators.kriging",
    "StationKFold": "model_selection.splitters",
    "KNNDM": "model_selection.knndm",
    "BasinKFold": "model_selection.basins",
    "AreaOfApplicability": "uncertainty.applicability",
    #
    # Observations and loads
    "read_observations": "observations.frame",
    "estimate_loads": "loads.frame",
    #
    # Grids
    "read_predictor": "grids.arrays",
    "accumulate": "grids.arrays",
    # Trends, origins, and the workflow
    "assign_origin": "origin.frame",
    "mann_kendall": "trends.cube",
    "run": "pipeline.from_python",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'tracescape' has no attribute {name!r}")
    return getattr(import_module(f"tracescape.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*__all__, "__version__"])
