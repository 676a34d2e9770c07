"""Which class each kind of model is."""

from tracescape.models.base import Model
from tracescape.models.random_forest import RandomForest
from tracescape.study.models import ModelSettings


def create_model(settings: ModelSettings) -> Model:
    return RandomForest(settings)
