"""The models that a study can name. A new one is a module in `models/`, and a class here."""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator

from tracescape.core.settings import Name, OneOrMore, Settings


class CommonSettings(Settings):
    """The keys that every model of a map takes."""

    train_on: OneOrMore[str] | None = None
    """The monitoring networks to learn from. The model is still scored at the stations of all
    networks."""
    select: bool = False
    """`true` drops the least important predictors, one by one, as long as the held-out R² stays
    near its best."""
    per_period: bool = False
    """`true` fits a separate model to each period. That is the default for `rf_monthly` and
    `rfsp`."""
    min_stations: int = Field(20, ge=5)
    """With `per_period`, a period with fewer stations than this is mapped by one model of all
    periods."""

    # By `type`: what makes the model, below `tracescape.models`, and what the report calls it. The
    # maker is named as text, since parsing a study must not import it.
    variants: ClassVar[dict[str, tuple[str, str]]]

    @property
    def maker(self) -> str:
        return self.variants[dict(self)["type"]][0]

    @property
    def description(self) -> str:
        return self.variants[dict(self)["type"]][1]

    def arguments(self) -> dict[str, Any]:
        """The maker's arguments."""
        shared = {"type", *CommonSettings.model_fields}
        return {key: value for key, value in self if key not in shared}

    def needs_calendar(self, has_time_predictor: bool) -> bool:
        """Whether the model of all periods gets the month and the year as classes."""
        return self.per_period

    def pooled(self) -> Self:
        """The settings that a per-period model falls back on."""
        return self


class AutoSettings(CommonSettings):
    """The [default model](models.md#auto), which blends kriging with trees. It has nothing to
    tune."""

    variants = {
        "auto": (
            "auto.Auto",
            "a blend of regression kriging and extremely randomised trees",
        )
    }

    type: Literal["auto"] = "auto"
    """The kind of model. By default it is the model's name."""


class KrigingSettings(CommonSettings):
    """[Regression kriging](models.md#kriging): a regression on the predictors, whose errors are
    interpolated between the stations. It has nothing to tune."""

    variants = {"kriging": ("kriging.Kriging", "regression kriging")}

    type: Literal["kriging"] = "kriging"
    """The kind of model. By default it is the model's name."""


class InverseDistanceSettings(CommonSettings):
    """[Inverse distance weighting](models.md#idw): an average of the nearest stations in each
    period. It uses no predictor."""

    variants = {"idw": ("inverse_distance.InverseDistance", "inverse distance weighting")}

    type: Literal["idw"] = "idw"
    """The kind of model. By default it is the model's name."""
    neighbours: PositiveInt = 12
    """How many of the nearest stations are averaged."""
    power: PositiveFloat = 2
    """A station's weight falls with this power of its distance."""


class TreeSettings(CommonSettings):
    """The keys that forests and boosted trees share."""

    tune: Literal["station", "random", "oob"] = "station"
    """How the candidates are scored in tuning. `station` holds out whole stations, and `random`
    holds out single rows. `oob` (out of bag) scores each row with the trees of a forest that did
    not draw it, and is the default for `rf_monthly` and `rfsp`."""
    tune_folds: int = Field(5, ge=2)
    """The number of folds that tuning uses."""


class ForestSettings(TreeSettings):
    """A random forest. If a key has a list of values, the best is [chosen by
    tuning](models.md#tuning)."""

    variants = {
        "rf": ("trees.random_forest.RandomForest", "a random forest"),
        "rf_monthly": ("trees.random_forest.RandomForest", "a random forest"),
        "rftg": (
            "trees.random_forest.RandomForest",
            "a random forest with month and year as classes",
        ),
        "rfsp": (
            "trees.spatial_forest.spatial_forest",
            "a random forest on the predictors and the distances to the stations",
        ),
        "lasso_rf": (
            "trees.lasso_forest.lasso_forest",
            "a lasso with a random forest on its residuals",
        ),
    }

    type: Literal["rf", "rf_monthly", "rfsp", "rftg", "lasso_rf"] = "rf"
    """The kind of model. By default it is the model's name."""
    trees: OneOrMore[PositiveInt] = [500]
    """The number of trees."""
    mtry: OneOrMore[PositiveFloat] = [1 / 3]
    """How many predictors are tried at each split. A value below 1 is a share of all predictors. By
    default, `rf_monthly` and `rfsp` choose between a third and two thirds."""
    node_size: OneOrMore[PositiveInt] = [5]
    """A branch with fewer rows than this is not split again. By default, `rf_monthly` and `rfsp`
    choose among 2, 5 and 10."""
    grower: Literal["sklearn", "intelex"] = "sklearn"
    """The library that grows the trees: `sklearn`, or `intelex`, which is faster on large tables.
    `intelex` must be installed as the extra of that name, and gives no scores out of bag."""

    @model_validator(mode="after")
    def _monthly_defaults(self) -> Self:
        if self.type in ("rf_monthly", "rfsp"):
            defaults = {
                "per_period": True,
                "tune": "oob",
                "mtry": [1 / 3, 2 / 3],
                "node_size": [2, 5, 10],
            }
            for name in defaults.keys() - self.model_fields_set:
                setattr(self, name, defaults[name])
        if self.grower == "intelex" and self.tune == "oob":
            raise ValueError("`grower: intelex` gives nothing out of bag; set `tune: station`")
        return self

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"per_period": self.per_period}

    def needs_calendar(self, has_time_predictor: bool) -> bool:
        """The isoscape paper's pooled models know the month and the year."""
        lacks_time = self.type == "lasso_rf" and not has_time_predictor
        return self.per_period or self.type == "rftg" or lacks_time

    def pooled(self) -> Self:
        """Untuned, since tuning out of bag would flatter a forest with many rows of a station."""
        kind = "rf" if self.type == "rfsp" else self.type
        plain = {"trees": self.trees[-1:], "mtry": [1 / 3], "node_size": [5], "per_period": False}
        return self.model_copy(update={"type": kind, **plain})


class BoostingSettings(TreeSettings):
    """Gradient boosting, in which each tree corrects the errors of those before it. If a key has a
    list of values, the best is [chosen by tuning](models.md#tuning)."""

    variants = {
        "gbdt": ("trees.boosting.Boosting", "gradient-boosted trees"),
        "xgboost": ("trees.boosting.Boosting", "XGBoost"),
    }

    type: Literal["gbdt", "xgboost"]
    """`gbdt` uses scikit-learn, and `xgboost` uses XGBoost. By default the type is the model's
    name."""
    trees: OneOrMore[PositiveInt] = [50, 100, 200, 300]
    """The number of trees, which are grown one after another."""
    depth: OneOrMore[PositiveInt] = [3, 6]
    """The most splits between a tree's root and a leaf."""
    learning_rate: OneOrMore[PositiveFloat] = [0.06]
    """The share of each tree's correction that is applied."""
    tune: Literal["station", "random"] = "station"
    """What is held out to score the candidates: whole stations (`station`) or single rows
    (`random`)."""

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"library": self.type}

    def needs_calendar(self, has_time_predictor: bool) -> bool:
        return self.per_period or not has_time_predictor


def typed_by_name(models: Any) -> Any:
    """`rf:` is short for `rf: {type: rf}`, and `[rf]` for that."""
    if isinstance(models, str | list):
        models = dict.fromkeys([models] if isinstance(models, str) else map(str, models))
    if not isinstance(models, dict):
        return models
    return {
        name: {"type": "sklearn" if "estimator" in (given or {}) else name, **(given or {})}
        if isinstance(given, dict | None)
        else given
        for name, given in models.items()
    }


_Member = Annotated[ForestSettings | BoostingSettings, Field(discriminator="type")]


class StackSettings(CommonSettings):
    """A linear regression that combines other models. It learns from their predictions at held-out
    stations."""

    variants = {"stack": ("stack.Stack", "a linear stack of tree models")}

    type: Literal["stack"] = "stack"
    """The kind of model. By default it is the model's name."""
    members: Annotated[dict[Name, _Member], BeforeValidator(typed_by_name)] = Field(
        default_factory=lambda: {
            "rf": {"trees": 100, "mtry": [1 / 6, 1 / 3]},
            "gbdt": None,
            "xgboost": None,
        },
        validate_default=True,
        min_length=2,
    )
    """The models to combine, each under its name. They must be of the types `rf`, `gbdt` or
    `xgboost`. By default there is one of each, and all three are tuned."""

    @model_validator(mode="after")
    def _plain_members(self) -> Self:
        for name, member in self.members.items():
            if (
                member.type not in ("rf", "gbdt", "xgboost")
                or member.train_on
                or member.select
                or member.per_period
            ):
                raise ValueError(
                    f"{name}: a member is a plain rf, gbdt or xgboost. Other settings belong to "
                    "the stack"
                )
        return self


Family = Literal["decision_tree", "random_forest", "gradient_boosting", "adaboost", "extra_trees"]


class EnsembleSettings(CommonSettings):
    """An average of the best among five kinds of tree classifier. It needs a `target.threshold`."""

    variants = {
        "tree_ensemble": (
            "trees.tree_ensemble.tree_ensemble",
            "an average of the best tree classifiers",
        )
    }

    type: Literal["tree_ensemble"] = "tree_ensemble"
    """The kind of model. By default it is the model's name."""
    families: OneOrMore[Family] = list(get_args(Family))
    """The kinds of classifier to try."""
    candidates: PositiveInt = 5
    """How many randomly chosen settings are tried for each kind."""
    keep: PositiveInt = 2
    """How many of the best kinds are averaged."""
    trees: PositiveInt = 200
    """The number of trees in a forest."""
    tune_folds: int = Field(3, ge=2)
    """The number of folds of stations on which the candidates are scored."""
    max_correlation: float = Field(0.9, gt=0, le=1)
    """A predictor is dropped if its rank correlation with an earlier predictor is stronger than
    this."""


class EstimatorSettings(CommonSettings):
    """Any scikit-learn estimator. Unless it is made of trees, its predictors are first made more
    nearly normal by a Yeo-Johnson transform."""

    variants = {"sklearn": ("named_estimator.NamedEstimator", "")}

    type: Literal["sklearn"] = "sklearn"
    """You can leave this out, because it follows from `estimator`."""
    estimator: str
    """Its class, such as `SVR` or `sklearn.svm.SVR`."""
    params: dict[str, Any] = {}
    """The arguments of the class."""

    @property
    def description(self) -> str:
        return self.estimator

    def arguments(self) -> dict[str, Any]:
        return {"name": self.estimator, "params": self.params}


ModelSettings = Annotated[
    AutoSettings
    | KrigingSettings
    | InverseDistanceSettings
    | ForestSettings
    | BoostingSettings
    | StackSettings
    | EnsembleSettings
    | EstimatorSettings,
    Field(discriminator="type"),
]
Models = Annotated[dict[Name, ModelSettings], Field(min_length=1), BeforeValidator(typed_by_name)]
