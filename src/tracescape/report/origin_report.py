"""The report of a study of origin."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.grid import Grid
from tracescape.grids.zones import Zones
from tracescape.io import store
from tracescape.observations.tally import Tally
from tracescape.report import origin_figures
from tracescape.report.figure_files import save_figures
from tracescape.report.origin_methods import origin_methods
from tracescape.report.page import render_page
from tracescape.report.parts import Section, counted, listed, percent, position, read_result, shown
from tracescape.study.origin import OriginStudy

_MOST_MAPS, _MOST_ROWS, _MOST_NAMED = 6, 200, 5
_MOST_POOLED_VALUES = 10**8
_LEAST_COVERED = 0.85


@dataclass
class OriginReport:
    study: OriginStudy
    folder: Path

    def render(self, figures: Path | None = None) -> str:
        """The page. Its figures are also saved in the folder `figures`."""
        sections = [self._origins()] if self.study.unknown else []
        sections += [self._validation(), self._calibration(), self._data()]
        sections.append(origin_methods(self.study))
        if figures:
            save_figures(sections, figures)
        headline = [self._assigned_in_words(), self._validated_in_words()]
        title = self.study.title or self.study.name
        return render_page(title, list(filter(None, headline)), self._cautions(), sections)

    def _table(self, name: str) -> pd.DataFrame:
        return read_result(self.folder / f"origin/{name}.csv")

    @cached_property
    def _tally(self) -> Tally:
        return Tally.read(self.folder / "work/tally.json")

    @cached_property
    def _assignments(self) -> pd.DataFrame:
        return self._table("assignments")

    @cached_property
    def _scores(self) -> pd.DataFrame:
        return self._table("validation").dropna()

    @cached_property
    def _at_90(self) -> pd.Series | None:
        return self._scores.set_index("level").loc[0.9] if len(self._scores) else None

    def _assigned_in_words(self) -> str:
        if not self.study.unknown:
            return ""
        samples = self._assignments
        text = f"This study traces {counted(len(samples), 'sample')} by "
        text += f"{listed(self.study.isoscapes)}."
        if samples.fits.any():
            share = percent(samples.share_of_area_90[samples.fits].median())
            text += f" A typical sample's 90% region takes {share} of the map."
        return text

    def _validated_in_words(self) -> str:
        if (scores := self._at_90) is None:
            return ""
        return (
            f"With their sites held out, {percent(scores.covered)} of "
            f"{counted(int(scores.n_samples), 'sample')} of known origin lay in their 90% regions, "
            f"which took {percent(scores.share_of_area)} of the map on average."
        )

    def _cautions(self) -> list[str]:
        notes = list(self._tally.cautions)
        if self.study.unknown and len(odd := self._assignments.query("not fits")["sample"]):
            names = [*odd[:_MOST_NAMED], *(["others"] if len(odd) > _MOST_NAMED else [])]
            notes.append(
                f"{counted(len(odd), 'sample fits', 'samples fit')} nowhere on the map: "
                f"{listed(names)}. Such a sample may come from beyond the map, or be measured "
                "wrongly. Its map shows only where it fits least badly."
            )
        if self._at_90 is None:
            notes.append(
                "No held-out samples of known origin test how often the regions are right."
            )
        elif self._at_90.covered < _LEAST_COVERED:
            notes.append(
                f"The 90% regions hold only {percent(self._at_90.covered)} of the known samples, "
                "so they are too small for samples like those."
            )
        as_water = [name for name, own in self.study.isoscapes.items() if own.calibration == "none"]
        if as_water:
            notes.append(
                f"The samples' {listed(as_water)} is taken to equal the isoscape's, which suits "
                "water. A tissue or a food needs `known` samples or a `calibration`."
            )
        return notes

    def _origins(self) -> Section:
        section, samples = Section("Origins"), self._assignments
        section.text(
            "A sample's 90% region is the smallest area that has a 90% probability of holding its",
            "origin. The likeliest place is only one of many that fit about as well.",
            "Every sample's maps are in `origin/posterior.nc`.",
        )
        if samples.fits.any():
            self._add_maps(section, samples[samples.fits])
        first = samples.head(_MOST_ROWS)
        # Three digits would make all strontium ratios look alike.
        measured = first[list(self.study.isoscapes)].map("{:g}".format, na_action="ignore")
        table = (
            first[["sample"]]
            .join(measured)
            .assign(
                **{
                    "likeliest place": list(map(position, first.lat, first.lon, strict=True)),
                    "50% region (% of map)": 100 * first.share_of_area_50,
                    "90% region (% of map)": 100 * first.share_of_area_90,
                }
            )
        )
        if self.study.regions:
            table["likeliest region"] = first.region
            highest = first.filter(regex="^probability_").max(axis=1)
            table["its probability (%)"] = 100 * highest.where(first.region.notna())
        table.loc[~first.fits, table.columns[1 + len(self.study.isoscapes) :]] = np.nan
        which = f"The first {_MOST_ROWS} samples." if len(samples) > _MOST_ROWS else "The samples."
        section.table(
            table.assign(note=first.note), which, len(table) > 20, file="origin/assignments.csv"
        )
        if self.study.regions and samples.fits.any():
            self._add_regions(section)
        return section

    def _add_maps(self, section: Section, fitting: pd.DataFrame) -> None:
        grid = store.load(Grid, self.folder / "work/grid.joblib")
        outlines = store.load(Zones, self.folder / "work/zones.joblib").outlines
        area = origin_figures.SearchedArea(grid, outlines)
        in_order = fitting.sort_values(list(self.study.isoscapes), kind="stable")
        drawn = _evenly(in_order, _MOST_MAPS)
        pooled = _evenly(in_order, max(_MOST_POOLED_VALUES // len(grid), _MOST_MAPS))
        with netCDF4.Dataset(self.folder / "origin/posterior.nc") as maps:
            maps.set_auto_mask(False)

            def read(name: str, row: int) -> NDArray:
                return maps[name][row].ravel()[grid.cells]

            regions = {
                name: read("region_50", row) + read("region_90", row)
                for row, name in drawn["sample"].items()
            }
            total = sum((read("posterior", row) for row in pooled.index), np.zeros(len(grid)))
        which = "each sample"
        if len(drawn) < len(fitting):
            which = f"{len(drawn)} samples, from the lowest value to the highest"
        section.figure(
            origin_figures.region_maps(area, regions, drawn),
            f"The likely origins of {which}. A dot marks the likeliest place.",
        )
        if len(pooled) > 1:
            known = self._table("known")
            section.figure(
                origin_figures.pooled_map(area, total / len(pooled), known),
                f"The samples taken together. This is the mean probability of {len(pooled):,} "
                "samples that fit the map, for each unit of area."
                + (" Dots mark the sites of the known samples." if len(known) else ""),
            )

    def _add_regions(self, section: Section) -> None:
        fitting = self._assignments.query("fits")
        rows = self._table("regions")
        by_region = rows[rows["sample"].isin(fitting["sample"])].groupby("region")
        table = pd.DataFrame(
            {
                "samples for which it is likeliest": fitting.region.value_counts(),
                "mean probability (%)": 100 * by_region.probability.mean(),
                "prior probability (%)": 100 * by_region.prior_probability.first(),
            }
        ).fillna(0)
        table = table.sort_values("mean probability (%)", ascending=False).head(_MOST_ROWS)
        if self.study.regions and self.study.regions.show:
            table = table.reindex(self.study.regions.show)
        section.table(
            table.rename_axis("region").reset_index(),
            "The regions. The prior probability is what a region has before any measurement.",
            len(table) > 20,
            file="origin/regions.csv",
        )

    def _validation(self) -> Section:
        section = Section("Validation")
        if self._at_90 is not None:
            section.finding(self._validated_in_words())
            section.figure(
                origin_figures.validation_curves(self._scores),
                "How often a region holds the true place, for samples from "
                f"{counted(int(self._at_90.n_sites), 'held-out site')}. On the left, points near "
                "the dashed line mean that the probabilities are honest. On the right, points far "
                "above it mean that the tracers tell places apart.",
            )
        return section

    def _calibration(self) -> Section:
        section, lines = Section("Calibration"), self._table("calibration")
        section.text(
            *(
                f"A sample's {line.tracer} is expected to be {shown(line.slope)} times the "
                f"isoscape's, {'minus' if line.intercept < 0 else 'plus'} "
                f"{shown(abs(line.intercept))}."
                for line in lines.itertuples()
            )
        )
        if len(fits := self._table("known")):
            section.figure(
                origin_figures.calibration_lines(fits),
                "The known samples against the isoscape. The band should hold 90% of them.",
            )
        lines.columns = lines.columns.str.replace("^n_", "", regex=True).str.replace("_", " ")
        section.table(
            lines,
            "The calibration. A standard error is marked se, and a standard deviation sd.",
            file="origin/calibration.csv",
        )
        return section

    def _data(self) -> Section:
        section = Section("Data")
        left_out = sum(self._tally.rejected.values())
        section.text(
            f"The study used {counted(self._tally.used, 'row')} and left out {left_out:,}."
        )
        section.rejected_rows(self._tally)
        return section


def _evenly(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.iloc[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]
