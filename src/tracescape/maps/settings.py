"""What a scenario changes."""

from tracescape.grids.settings import Predictor
from tracescape.io.rasters.settings import GeoFile


class Change(GeoFile):
    """What a [scenario](trust.md#scenarios) does to one predictor. It can replace the predictor's
    file, multiply its values by a factor, or both. A new file is read with the predictor's own
    settings."""

    scale: float = 1.0
    """The factor, such as 0.7 for 30% less."""

    def needs_file(self) -> bool:
        return False

    def applied_to(self, predictor: Predictor) -> Predictor:
        own = {key: getattr(self, key) for key in ("path", "url", "sha256")}
        stated = {key: value for key, value in self if value and key in GeoFile.model_fields}
        return predictor.model_copy(update=own | stated) if self.files() else predictor
