"""From the isoscapes and the samples of known origin to a model that can assign others."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tracescape.core.errors import UserError
from tracescape.observations.tally import Tally
from tracescape.origin.calibration import Known, TissueModel, calibrate, expectations
from tracescape.origin.isoscapes import Isoscapes, SearchArea
from tracescape.origin.samples import SampleRows, read_known, read_unknown
from tracescape.origin.settings import Origin, SampleTable
from tracescape.origin.validation import SCORES, validate

_FITS = ["sample", "lat", "lon", "tracer", "value", "isoscape", "expected", "lower", "upper"]
_NOTABLE_SHARE = 1 / 3  # of the known samples, to be left out
_MOST_NAMED = 10


@dataclass(frozen=True)
class Calibrated:
    area: SearchArea
    model: TissueModel
    known: SampleRows | None
    unknown: SampleRows | None
    calibration: pd.DataFrame
    fits: pd.DataFrame  # this and the next have no rows without samples of known origin
    validation: pd.DataFrame
    wild: list[str]  # the known samples with a value that the calibration left out

    @classmethod
    def of(cls, settings: Origin) -> Calibrated:
        """Each isoscape must have its `mean` and `sd` by now."""
        tracers = list(settings.isoscapes)
        unknown = read_unknown(settings.unknown, tracers) if settings.unknown else None
        isoscapes = Isoscapes.read(settings.isoscapes)
        area = SearchArea.read(isoscapes, settings.mask, settings.prior)
        samples = _on_the_map(settings.known, isoscapes) if settings.known else None
        known = Known.of(samples, isoscapes) if samples else None
        fit = partial(calibrate, settings.isoscapes, settings.correlations, isoscapes)
        model = fit(known)
        fits, scores = pd.DataFrame(columns=_FITS), pd.DataFrame(columns=SCORES)
        wild: list[str] = []
        if samples and known:
            fits = _fits(samples.used, known, model, tracers)
            scores = validate(fit, known, area, settings.seed)
            left_out = known.wild(settings.isoscapes)
            wild = list(samples.used["sample"][left_out.any(axis=1)])
            known = known.without(left_out)
        table = model.table(settings.isoscapes, known)
        return cls(area, model, samples, unknown, table, fits, scores, wild)

    @property
    def rejected(self) -> pd.DataFrame:
        tables = (self.known, self.unknown)
        return pd.concat([table.rejected for table in tables if table], ignore_index=True)

    @property
    def tally(self) -> Tally:
        used = sum(len(table.used) for table in (self.known, self.unknown) if table)
        cautions = []
        if self.known:
            lat, lon = self.known.used[["lat", "lon"]].to_numpy(float).T
            if outside := np.sum(self.area.isoscapes.cell_of(lat, lon) < 0):
                cautions.append(
                    f"The mask leaves out the places of {outside:,} of the {len(lat):,} known "
                    "samples. They help to calibrate, and take no part in the validation."
                )
            if len(self.known.rejected) > _NOTABLE_SHARE * len(self.known.rows):
                reason = self.known.rejected.reason.mode().iloc[0]
                cautions.append(
                    f"The calibration could use only {len(lat):,} of the {len(self.known.rows):,} "
                    f"known samples. The commonest reason is: {reason}."
                )
        if self.wild:
            names = ", ".join(self.wild[:_MOST_NAMED])
            if len(self.wild) > _MOST_NAMED:
                names += f" and {len(self.wild) - _MOST_NAMED:,} more"
            cautions.append(
                f"Check the values and positions of these known samples: {names}. They lie so far "
                "off the line of the others that the calibration leaves them out. They still "
                "count in the validation."
            )
        return Tally(used, self.rejected.reason.value_counts().to_dict(), cautions)


def _on_the_map(table: SampleTable, isoscapes: Isoscapes) -> SampleRows:
    samples = read_known(table, isoscapes.tracers)
    lat, lon = np.nan_to_num(samples.rows[["lat", "lon"]].to_numpy(float)).T
    samples = samples.without(isoscapes.cell_of(lat, lon) < 0, "the isoscape has no value there")
    if samples.used.empty:
        raise UserError(
            "No `known` sample lies on the isoscapes. Check the signs of the positions, and that "
            "latitude and longitude are not swapped."
        )
    return samples


def _fits(rows: pd.DataFrame, known: Known, model: TissueModel, tracers: list[str]) -> pd.DataFrame:
    """Each measurement beside what is expected at its place, with a 90% interval."""
    expected, sd = expectations(model.lines, known.mean.T, known.sd.T)
    reach = stdtrit(model.freedom, 0.95) * model.scale * sd
    parts = [
        rows.assign(
            tracer=tracer,
            value=known.values[:, i],
            isoscape=known.mean[:, i],
            expected=expected[i],
            lower=expected[i] - reach[i],
            upper=expected[i] + reach[i],
        )
        for i, tracer in enumerate(tracers)
    ]
    return pd.concat(parts, ignore_index=True)[_FITS].dropna(subset="value")
