"""The models that a study can name."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from tracescape.study.base import Name, OneOrMore, Settings


class ForestSettings(Settings):
    """A random forest over all stations and periods. A list of values is tuned, inside each
    fold."""

    type: Literal["rf", "auto"] = "rf"
    """The kind of model. Absent: the model's name."""
    trees: OneOrMore[PositiveInt] = [500]
    """The number of trees."""
    mtry: OneOrMore[PositiveInt] | None = None
    """The predictors tried at each split. Absent: a third of them."""
    node_size: OneOrMore[PositiveInt] = [5]
    """Nodes with fewer rows are not split."""
    tune: Literal["station", "random", "oob"] = "station"
    """What scores the candidates: held-out stations, held-out rows, or the rows out of bag."""
    tune_folds: int = Field(5, ge=2)
    """The folds that tuning uses."""


ModelSettings = ForestSettings


def _typed_by_name(models: Any) -> Any:
    """`rf:` is short for `rf: {type: rf}`, and `[rf]` for that."""
    if isinstance(models, str | list):
        models = dict.fromkeys([models] if isinstance(models, str) else map(str, models))
    if not isinstance(models, dict):
        return models
    return {
        name: {"type": name, **(given or {})} if isinstance(given, dict | None) else given
        for name, given in models.items()
    }


Models = Annotated[dict[Name, ModelSettings], Field(min_length=1), BeforeValidator(_typed_by_name)]
