"""What a sample from any place is expected to hold: each tracer's line, how the tracers' errors
go together, and how heavy their tails are."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

from tracescape.core.errors import UserError
from tracescape.origin.isoscapes import Isoscapes
from tracescape.origin.lines import Line, fit_line, fit_ordinary_line, is_wild
from tracescape.origin.samples import SampleRows
from tracescape.origin.settings import Correlations, GivenLine, Isoscape

NORMAL = 1e6  # degrees of freedom, at which Student's t is the normal distribution
_HEAVY_TAILS = (3, 4, 5, 7, 10, 15, 30)
_LEAST_EVIDENCE = 2  # in log likelihood, for heavy tails
_LEAST_PAIRS = 10  # samples, to measure a correlation on
# Two maps made from the same predictors are more alike than their errors are.
_MOST_FROM_DETAIL = 0.9
_LEAST_EIGENVALUE = 0.01


@dataclass(frozen=True)
class Known:
    """Samples of known origin, with the isoscapes at their places."""

    values: NDArray  # sample × tracer, as the next two are
    mean: NDArray
    sd: NDArray
    site: NDArray[np.int64]
    lat: NDArray
    lon: NDArray

    @classmethod
    def of(cls, samples: SampleRows, isoscapes: Isoscapes) -> Known:
        lat, lon = samples.used[["lat", "lon"]].to_numpy(float).T
        return cls(samples.values, *isoscapes.at(lat, lon), _sites(samples.used), lat, lon)

    def __getitem__(self, rows: NDArray) -> Known:
        return Known(*(getattr(self, part.name)[rows] for part in fields(self)))

    def wild(self, settings: Mapping[str, Isoscape]) -> NDArray[np.bool_]:
        """`[sample, tracer]`: the values that `calibration: sites` leaves out."""
        wild = np.zeros(self.values.shape, bool)
        for number, isoscape in enumerate(settings.values()):
            if isoscape.calibration == "sites":
                rows = ~np.isnan(self.values[:, number])
                wild[rows, number] = is_wild(*self[rows].of_tracer(number))
        return wild

    def without(self, unwanted: NDArray[np.bool_]) -> Known:
        values = np.where(unwanted, np.nan, self.values)
        measured = np.flatnonzero(~np.isnan(values).all(axis=1))
        return replace(self, values=values)[measured]

    def of_tracer(self, number: int) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        return self.values[:, number], self.mean[:, number], self.sd[:, number], self.site


@dataclass(frozen=True)
class TissueModel:
    """A sample's errors follow a multivariate Student's t."""

    lines: list[Line]
    correlation: NDArray
    freedom: float
    scale: float  # of that distribution, as a share of the errors' standard deviation

    def table(self, settings: Mapping[str, Isoscape], known: Known | None) -> pd.DataFrame:
        rows = []
        for number, (name, line) in enumerate(zip(settings, self.lines, strict=True)):
            method = settings[name].calibration
            sites = known.site[~np.isnan(known.values[:, number])] if known else np.empty(0)
            intercept_se, slope_se = np.sqrt(np.diag(line.covariance))
            row = {
                "tracer": name,
                "calibration": method if isinstance(method, str) else "given",
                "slope": line.slope,
                "slope_se": slope_se or np.nan,
                "intercept": line.intercept,
                "intercept_se": intercept_se or np.nan,
                "sd_between_sites": np.sqrt(line.site_variance),
                "sd_within_sites": np.sqrt(line.own_variance),
                "degrees_of_freedom": self.freedom if self.freedom < NORMAL else np.nan,
                "n_samples": len(sites),
                "n_sites": len(np.unique(sites)),
            }
            if len(settings) > 1:
                of_others = zip(settings, self.correlation[number], strict=True)
                row |= {f"correlation_{other}": value for other, value in of_others}
            rows.append(row)
        return pd.DataFrame(rows)


def calibrate(
    settings: Mapping[str, Isoscape],
    correlations: Correlations,
    isoscapes: Isoscapes,
    known: Known | None,
) -> TissueModel:
    known = known.without(known.wild(settings)) if known else None
    lines = [_line(name, settings[name], known, number) for number, name in enumerate(settings)]
    errors = np.empty((0, len(lines)))
    if known:
        expected, sd = expectations(lines, known.mean.T, known.sd.T)
        errors = (known.values - expected.T) / sd.T
    correlation = _correlation(errors, correlations, lines, isoscapes)
    freedom, scale = NORMAL, 1.0
    if (fewest := min(line.freedom for line in lines)) < np.inf:
        of_tails, scale = _tails(errors, correlation)
        freedom = 1 / (1 / of_tails + 1 / fewest)
    return TissueModel(lines, correlation, freedom, scale)


def expectations(lines: list[Line], mean: NDArray, sd: NDArray) -> tuple[NDArray, NDArray]:
    """A sample's expected value and its sd, from the isoscapes'. All are `[tracer, place]`."""
    expected = np.array([line.expected(own) for line, own in zip(lines, mean, strict=True)])
    variance = np.array([line.variance(*own) for line, *own in zip(lines, mean, sd, strict=True)])
    if not (variance > 0).all():
        raise UserError(
            "An isoscape's `sd` is zero in some cells, and its samples have no error either. Give "
            "their own, as in `calibration: {slope: 1, intercept: 0, sd: 1}`."
        )
    return expected, np.sqrt(variance)


def whitening(correlation: NDArray, measured: NDArray[np.bool_]) -> NDArray:
    """The matrix that makes the errors of the `measured` tracers independent."""
    return np.linalg.inv(np.linalg.cholesky(correlation[np.ix_(measured, measured)]))


def _sites(rows: pd.DataFrame) -> NDArray[np.int64]:
    """Samples are of one site if they share a `station` or a position."""
    position = rows.groupby(["lat", "lon"]).ngroup().to_numpy()
    named = (rows.station != "").to_numpy()
    station = len(rows) + pd.factorize(rows.station[named])[0]
    size = 2 * len(rows)
    links = coo_array((np.ones(len(station)), (position[named], station)), (size, size))
    return connected_components(links, directed=False)[1][position]


def _line(name: str, isoscape: Isoscape, known: Known | None, number: int) -> Line:
    method = isoscape.calibration
    if isinstance(method, GivenLine):
        return Line(method.intercept, method.slope, own_variance=method.sd**2)
    if method == "none" or not known:
        return Line()
    values, mean, sd, site = known[~np.isnan(known.values[:, number])].of_tracer(number)
    try:
        if method == "ordinary":
            return fit_ordinary_line(values, mean, sd)
        return fit_line(values, mean, sd, site)
    except UserError as error:
        raise UserError(
            f"The `known` samples on the map cannot calibrate {name}: {error}. Add samples, or "
            "give the isoscape a `calibration` with a `slope`, an `intercept` and an `sd`."
        ) from None


def _correlation(
    errors: NDArray, stated: Correlations, lines: list[Line], isoscapes: Isoscapes
) -> NDArray:
    correlation = np.eye(len(lines))
    for (i, one), (j, other) in combinations(enumerate(isoscapes.tracers), 2):
        value = stated.get(one, {}).get(other, stated.get(other, {}).get(one))
        pairs = errors[:, [i, j]][~np.isnan(errors[:, i] + errors[:, j])]
        if value is None and len(pairs) >= _LEAST_PAIRS:
            value = np.sum(pairs.prod(axis=1)) / np.sqrt(np.sum(pairs**2, axis=0).prod() + 1e-30)
        if value is None:
            of_maps = isoscapes.correlation_of_detail()[i, j]
            shares = list(_isoscape_shares(lines, isoscapes))
            value = of_maps.clip(-_MOST_FROM_DETAIL, _MOST_FROM_DETAIL) * shares[i] * shares[j]
        correlation[i, j] = correlation[j, i] = value
    # Correlations that were found pair by pair need not be possible together.
    lacking = max(_LEAST_EIGENVALUE - np.linalg.eigvalsh(correlation).min(), 0)
    return (correlation + lacking * np.eye(len(lines))) / (1 + lacking)


def _isoscape_shares(lines: list[Line], isoscapes: Isoscapes) -> Iterator[float]:
    """The correlation of each tracer's whole error with its isoscape's."""
    _, whole = expectations(lines, isoscapes.mean, isoscapes.sd)
    for line, sd, own in zip(lines, isoscapes.sd, whole, strict=True):
        yield float(np.mean(line.slope * sd / own).clip(-1, 1))


def _tails(errors: NDArray, correlation: NDArray) -> tuple[float, float]:
    """The likeliest degrees of freedom and scale. Among animals that are taken for local, a few
    have come from elsewhere, and a normal distribution would widen every region for them."""
    patterns, pattern = np.unique(~np.isnan(errors), axis=0, return_inverse=True)
    tracers, distances = patterns.sum(axis=1)[pattern], np.empty(len(errors))
    for number, measured in enumerate(patterns):
        own = errors[pattern == number][:, measured]
        distances[pattern == number] = np.sum((own @ whitening(correlation, measured).T) ** 2, 1)
    distances = (distances + 1e-12) / (distances.sum() / tracers.sum() + 1e-12)

    def fitted(freedom: float) -> tuple[float, float, float]:
        spread = 1.0
        for _ in range(30):  # expectation maximisation
            weights = (freedom + tracers) / (freedom + distances / spread)
            spread = np.sum(weights * distances) / tracers.sum()
        half = (freedom + tracers) / 2
        each = gammaln(half) - gammaln(freedom / 2) - tracers / 2 * np.log(freedom * spread)
        each -= half * np.log1p(distances / spread / freedom)
        return float(each.sum()), freedom, float(np.sqrt(spread))

    likelihood, freedom, scale = max(map(fitted, _HEAVY_TAILS))
    return (freedom, scale) if likelihood > fitted(NORMAL)[0] + _LEAST_EVIDENCE else (NORMAL, 1.0)
