"""A finished study's results, read as the report needs them."""

import json
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.core.layer import Layer
from tracescape.core.parallel import chunks
from tracescape.core.periods import period_year
from tracescape.core.steps import STEPS
from tracescape.core.time import span_label
from tracescape.grids.zones import Zones, whole_area
from tracescape.io import store
from tracescape.io.rasters.crs import WGS84, parse_crs, transformer
from tracescape.maps.cube import VALUES_AT_ONCE
from tracescape.maps.summaries import Summary
from tracescape.observations.record_cautions import detection_of
from tracescape.observations.tally import Tally
from tracescape.report.parts import listed, plain_unit, read_result, shown, titled
from tracescape.study.study import Study


@dataclass
class Findings:
    study: Study
    folder: Path

    def table(self, name: str) -> pd.DataFrame:
        return read_result(self.folder / f"{name}.csv")

    def fields(self, name: str) -> dict[str, NDArray]:
        """The static variables of a NetCDF result, by cell."""
        with netCDF4.Dataset(self.folder / name) as file:
            grids = {
                key: variable[:] for key, variable in file.variables.items() if variable.ndim == 2
            }
        return {
            key: np.ma.filled(v.astype(float), np.nan).ravel()[self.grid.cells]
            for key, v in grids.items()
        }

    def summary(self, model: str) -> Summary:
        return store.load(Summary, self.folder / f"work/summaries/{model}.joblib")

    def details(self, model: str) -> dict[str, Any]:
        return json.loads((self.folder / f"models/{model}.json").read_text())

    def score(self, scheme: str, metric: str, scale: str = "original", model: str = "") -> float:
        return float(
            self.metrics.set_index(["model", "scheme", "scale", "metric"]).value[
                model or self.study.first_model, scheme, scale, metric
            ]
        )

    def has_score(self, scheme: str, metric: str) -> bool:
        """Of the first model. Not every scheme checks intervals."""
        rows = self.metrics[self.metrics.model == self.study.first_model]
        return bool(((rows.scheme == scheme) & (rows.metric == metric)).any())

    @cached_property
    def grid(self) -> Grid:
        return store.load(Grid, self.folder / "work/grid.joblib")

    @property
    def grid_choice(self) -> str:
        """What was chosen of the grid, where the study leaves it open."""
        return (self.folder / "work/grid.txt").read_text(encoding="utf-8")

    @property
    def leading_scheme(self) -> str | None:
        """The scheme that the first sentences quote."""
        by_place = ("station", "given", "spatial", "basin", "cluster")
        return next((scheme for scheme in by_place if scheme in self.schemes), None)

    @property
    def holdout_means(self) -> str:
        """What an outside table holds, if its values span several of the study's periods."""
        holdout, time = self.study.validation.holdout, self.study.time
        own = holdout.outside_time(time) if holdout and holdout.observations else None
        if not (own and time) or own.step == time.step:
            return ""
        return "annual means" if own.step == "year" else f"means by {own.step}"

    def scheme_title(self, scheme: str) -> str:
        """Means are easier to predict, so their scores are marked."""
        return titled(scheme, self.holdout_means if scheme == "holdout" else "")

    @cached_property
    def layers(self) -> list[Layer]:
        return store.load_all(
            Layer, (self.folder / f"work/layers/base/{n}.joblib" for n in self.study.features)
        )

    @cached_property
    def layer_means(self) -> dict[str, tuple[NDArray, float]]:
        """Each layer's mean over time by cell, and the share of its values that are blank."""
        found = {}
        for layer in self.layers:
            cells, steps = layer.values.shape
            parts = (layer.values[some] for some in chunks(cells, VALUES_AT_ONCE // steps))
            sums, counts = np.hstack([(np.nansum(p, 1), (~np.isnan(p)).sum(1)) for p in parts])
            blank = 1 - counts.sum() / layer.values.size
            found[layer.name] = sums / np.where(counts, counts, np.nan), blank
        return found

    @cached_property
    def outlines(self) -> list[NDArray]:
        return (
            store.load(Zones, self.folder / "work/zones.joblib").outlines
            if self.study.regions
            else []
        )

    @property
    def chosen_regions(self) -> list[str]:
        return (self.study.regions and self.study.regions.show) or []

    def shown_regions(self, most: int = 15) -> list[str]:
        """Those that the study chooses, or else the largest."""
        areas = self.table("regions").groupby("region").area_km2.first()
        return self.chosen_regions or list(areas.nlargest(most).index)

    def shown_regions_in_words(self, most: int = 15) -> str:
        if not self.study.regions:
            return "the whole area"
        count, shown_count = self.table("regions").region.nunique(), len(self.shown_regions(most))
        if shown_count == count:
            return "each region"
        if self.chosen_regions:
            return f"a choice of {shown_count} of the {count:,} regions"
        return f"the {shown_count} largest of {count:,} regions"

    @cached_property
    def observations(self) -> pd.DataFrame:
        """Those of the study period, which the maps are made from."""
        table, time = pd.read_parquet(self.folder / "work/observations.parquet"), self.study.time
        return table[table.time.between(str(time.start), str(time.end))] if time else table

    @cached_property
    def samples_beyond_period(self) -> int:
        """Those of a held-out period that the maps do not cover."""
        used = pd.read_parquet(self.folder / "work/observations.parquet", columns=["n_samples"])
        return int(used.n_samples.sum() - self.observations.n_samples.sum())

    @property
    def non_detects_in_words(self) -> str:
        """What the maps take values below detection to be."""
        if self.study.target.threshold is not None:
            return "below the threshold"
        detection = detection_of(self.observations)
        if detection and detection.needs_regression and self.observations.is_amount.all():
            return "the value expected below their limit, by censored regression"
        return "half their limit"

    @cached_property
    def stations(self) -> pd.DataFrame:
        table = pd.read_parquet(self.folder / "work/stations.parquet")
        return table[table.station.isin(self.observations.station)]

    def on_grid(self, places: pd.DataFrame) -> tuple[NDArray, NDArray]:
        """The x and y of rows that have `lat` and `lon`."""
        grid = self.grid
        x, y = transformer(WGS84, grid.crs).transform(places.lon.to_numpy(), places.lat.to_numpy())
        if grid.geographic:
            start = grid.west + grid.shape[1] * grid.dx / 2 - 180
            x = (x - start) % 360 + start
        return x, y

    @cached_property
    def tally(self) -> Tally:
        return Tally.read(self.folder / "work/tally.json")

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self.table("validation/metrics")

    @cached_property
    def distances(self) -> pd.DataFrame:
        """To the nearest training station, by scheme and for the map."""
        return self.table("validation/distances").set_index("scheme")

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return self.table("validation/predictions").query("repeat == 1")

    def period_label(self, first_day: str) -> str:
        assert self.study.time
        return STEPS[self.study.time.step].label(date.fromisoformat(first_day[:10]))

    @property
    def metres_per_unit(self) -> float:
        """Of a projected grid's coordinates."""
        return parse_crs(self.grid.crs).axis_info[0].unit_conversion_factor

    @property
    def holdout_in_words(self) -> str:
        """What the `holdout` scheme keeps out of training."""
        holdout = self.study.validation.holdout
        assert holdout
        if holdout.observations:
            return "an outside table of observations"
        if holdout.period:
            return f"the record of {listed(map(span_label, holdout.period))}"
        return "a set of stations"

    @property
    def unit(self) -> str:
        """Of the maps. It is empty for a probability, and for any other plain number."""
        return plain_unit(self.study.target.outcome.unit)

    @property
    def unit_a_year(self) -> str:
        return f"{self.unit} a year" if self.unit else "per year"

    def titled(self, name: str) -> str:
        """The title of a column or an axis in the maps' unit."""
        return titled(name, self.unit)

    def amount(self, value: float) -> str:
        """A number in the maps' unit."""
        return f"{shown(value)} {self.unit}".strip()

    def limit_in_words(self, limit: float) -> str:
        """A stated number in the unit of the observations."""
        return f"{limit:g} {plain_unit(self.study.target.unit)}".strip()

    @property
    def prediction_in_words(self) -> str:
        """What the `prediction` of a map is."""
        target = self.study.target
        if target.threshold is not None:
            return "probability"
        return "predicted mean" if target.transform == "none" else "predicted median"

    @property
    def label(self) -> str:
        """Of a map's scale."""
        return self.titled(self.study.target.outcome.name)

    @property
    def models_and_products(self) -> list[str]:
        """The first model, other products, then the other models."""
        first, *others = self.study.models
        return [first, *self.study.validation.products, *others]

    @cached_property
    def unobserved_years(self) -> list[int]:
        if not (time := self.study.time):
            return []
        observed = period_year(self.observations.time.to_numpy("datetime64[D]"), time.step)
        return sorted(set(time.years) - set(observed))

    @cached_property
    def repeats_yearly(self) -> bool:
        """Whether the first model gives the same map in each of several years."""
        if not (self.study.time and self.study.has_map):
            return False
        summary = self.summary(self.study.first_model)
        annual = summary.annual[np.isin(summary.years, self.study.time.whole_years())]
        return len(annual) > 1 and np.allclose(annual, annual[0], 1e-5, 0, equal_nan=True)

    @cached_property
    def map_scheme(self) -> str | None:
        """The scheme whose distances are most like the map's."""
        if not self.schemes:
            return None
        return next(iter(self.distances.query("describes_map == 1").index), None)

    def is_nearer_than_map(self, scheme: str) -> bool:
        """Whether its held-out stations lie much nearer to training than the map's cells do, be
        it the typical cell or the remote tenth."""
        km = self.distances[["median_km", "p90_km"]]
        if not self.study.has_map or scheme not in km.index:
            return False
        return bool((km.loc["map"] > 1.5 * km.loc[scheme]).any())

    def area_mean(self, by_cell: NDArray) -> float:
        return float(whole_area(self.grid).mean(by_cell))

    @cached_property
    def share_applicable(self) -> NDArray:
        """The share of each cell's periods that are applicable."""
        return self.summary(self.study.first_model).maps["applicable"]

    @property
    def schemes(self) -> list[str]:
        return list(self.study.validation.by_honesty())
