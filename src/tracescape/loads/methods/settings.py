"""The methods of estimating loads. Each has a class here, and a module beside this one."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Union

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from tracescape.core.settings import Name, Settings


class LoadMethod(Settings):
    module: ClassVar[str]  # defines `estimate(settings, record, seed, draws, replicates)`
    descriptions: ClassVar[dict[str, str]]  # of each `type`, for the report's methods
    if TYPE_CHECKING:
        type: str


class GaussianProcessSettings(LoadMethod):
    """The default method of [estimating loads](loads.md): a Gaussian process, which is a flexible
    regression on flow, recent flow, season and time. It has nothing to tune."""

    module = "gaussian_process"
    descriptions = {
        "auto": "Gaussian processes of flow, season and time",
    }

    type: Literal["auto"]
    """The kind of model. By default it is the model's name."""


class NeuralSettings(LoadMethod):
    """Small neural networks that estimate loads. They are trained by the Levenberg-Marquardt
    method, with early stopping."""

    module = "neural"
    descriptions = {
        "sann": "a neural network",
        "eann": "bagged neural networks",
        "sann_cca": "a neural network on a canonical variate",
        "eann_cca": "bagged neural networks on a canonical variate",
    }

    type: Literal["sann", "eann", "sann_cca", "eann_cca"]
    """`sann` is a single network of load on discharge, and `eann` is an ensemble of them.
    `sann_cca` and `eann_cca` use a combination of discharge and the day of the year, their
    canonical variate. By default the type is the model's name."""
    hidden: PositiveInt = 5
    """The number of hidden neurons."""
    members: PositiveInt = 14
    """The number of networks in an ensemble."""


class LoadestSettings(LoadMethod):
    """The regressions of LOADEST, the load estimator of the US Geological Survey. They are fitted
    by adjusted maximum likelihood."""

    module = "loadest"
    descriptions = {
        "loadest": "LOADEST's regressions, by adjusted maximum likelihood",
    }

    type: Literal["loadest"]
    """The kind of model. By default it is the model's name."""
    form: Annotated[int, Field(ge=1, le=9)] | None = None
    """Which of LOADEST's regressions to use, from 1 to 9. By default it is the one with the lowest
    Akaike information criterion (AIC)."""


class WrtdsSettings(LoadMethod):
    """Weighted regressions on time, discharge and season (WRTDS). Each day's concentration comes
    from the samples within a window around its date, its discharge and its season."""

    module = "wrtds"
    descriptions = {
        "wrtds": "weighted regressions on time, discharge and season",
        "wrtds_k": "weighted regressions on time, discharge and season, following nearby residuals",
    }

    type: Literal["wrtds", "wrtds_k"]
    """`wrtds` gives the regressions' own estimates. `wrtds_k` also draws them towards the samples
    of nearby days. By default the type is the model's name."""
    window_years: PositiveFloat = 7
    """Half the width of the window in time, in years."""
    window_flow: PositiveFloat = 2
    """Half the width of the window in the natural logarithm of discharge."""
    window_season: PositiveFloat = 0.5
    """Half the width of the window in season, in years."""
    min_samples: PositiveInt = 100
    """The windows widen until they hold this many samples, or all that there are."""
    min_detected: PositiveInt = 50
    """They also widen until they hold this many samples above the detection limit."""
    rho: float = Field(0.9, ge=0, lt=1)
    """How strongly the regression's error on one day is correlated with that on the next. `wrtds_k`
    uses it."""


def _typed_by_name(methods: Any) -> Any:
    """`wrtds:` is short for `wrtds: {type: wrtds}`, and `[wrtds]` for that."""
    if isinstance(methods, str):
        methods = [methods]
    if isinstance(methods, list | tuple):
        methods = dict.fromkeys(map(str, methods))
    if not isinstance(methods, dict):
        return methods
    return {
        name: {"type": name, **(given or {})} if isinstance(given, dict | None) else given
        for name, given in methods.items()
    }


if TYPE_CHECKING:
    LoadModelSettings = LoadMethod
else:
    _ANY_METHOD = Union[*LoadMethod.__subclasses__()]
    LoadModelSettings = Annotated[_ANY_METHOD, Field(discriminator="type")]
LoadModels = Annotated[
    dict[Name, LoadModelSettings], Field(min_length=1), BeforeValidator(_typed_by_name)
]
