"""The report of a study of loads."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from tracescape.loads.metrics import ALL_RIVERS
from tracescape.observations.tally import Tally
from tracescape.report import load_figures
from tracescape.report.drawing import draw_figures
from tracescape.report.figure_files import save_figures
from tracescape.report.load_changes import change_sentences
from tracescape.report.load_correlations import add_annual_correlations
from tracescape.report.load_methods import load_methods
from tracescape.report.page import render_page
from tracescape.report.parts import Section, read_result, shown
from tracescape.study.loads import LoadStudy

_SCORES = {
    "mean_absolute_percent_error": "mean absolute error (%)",
    "percent_bias": "bias (%)",
    "coverage": "in the 90% interval (%)",
    "n": "years",
    "rrmse": "rRMSE (%)",
    "rbias": "rBIAS (%)",
    "nse": "NSE",
    "kge": "KGE",
}
_MOST_IN_HEADLINE = 3  # sentences about changes
_ANNUAL_SCHEMES = {
    "thinning": "With one sample a month kept of a dense record",
    "time": "With all of a year's samples left out, and over its sampled days",
}


@dataclass
class LoadReport:
    study: LoadStudy
    folder: Path

    def render(self, figures: Path | None = None, threads: int = 1) -> str:
        """The page. Its figures are also saved in the folder `figures`."""
        sections = [self._loads(), self._changes(), self._errors(), self._trends(), self._data()]
        sections += [self._models(), load_methods(self.study)]
        draw_figures(sections, threads)
        if figures:
            save_figures(sections, figures)
        return render_page(
            self.study.title or self.study.name, self._headline(), self._cautions(), sections
        )

    def _table(self, name: str, *dates: str) -> pd.DataFrame:
        table = read_result(self.folder / f"{name}.csv")
        return table.assign(**{column: pd.to_datetime(table[column]) for column in dates})

    @cached_property
    def _tally(self) -> Tally:
        return Tally.read(self.folder / "work/tally.json")

    @cached_property
    def _annual(self) -> pd.DataFrame:
        return self._table("loads/annual")

    @cached_property
    def _details(self) -> dict[str, dict]:
        return {
            m: json.loads((self.folder / f"models/{m}.json").read_text()) for m in self.study.models
        }

    @cached_property
    def _first(self) -> pd.DataFrame:
        return self._annual[self._annual.model == self.study.first_model]

    @cached_property
    def _scores(self) -> pd.DataFrame:
        keys = ["scheme", "scale", "river", "model", "folds"]
        if not self.study.validation.schemes:
            return pd.DataFrame(columns=keys)
        scores = (
            self._table("validation/metrics")
            .set_index([*keys, "metric"])
            .value.unstack(sort=False)
            .reset_index()
        )
        return scores.assign(coverage=100 * scores.get("coverage", float("nan")))

    @cached_property
    def _change_rows(self) -> pd.DataFrame:
        return self._table("loads/changes")

    @cached_property
    def _normalising_model(self) -> str | None:
        """The first that gives changes."""
        return next((m for m in self.study.models if m in set(self._change_rows.model)), None)

    @cached_property
    def _normalised(self) -> pd.DataFrame:
        return self._annual[self._annual.model == self._normalising_model]

    @cached_property
    def _change_sentences(self) -> list[str]:
        rows = self._change_rows[self._change_rows.model == self._normalising_model]
        return change_sentences(rows, self._normalised, self.study.target.unit)

    def _headline(self) -> list[str]:
        study, count = self.study, len(self.study.rivers)
        rivers = "rivers" if count > 1 else "river"
        sentences = [
            f"This study estimates the daily load of {study.target.name} in {count} "
            f"{rivers}, for the water years {self._first.water_year.min()} to "
            f"{self._first.water_year.max()}, from {self._first.sampled_days.sum():,} sampled days."
        ]
        pooled = self._scores[
            (self._scores.river == ALL_RIVERS) & (self._scores.model == study.first_model)
        ]
        for row in pooled.itertuples():
            sentences.append(
                f"{_ANNUAL_SCHEMES[row.scheme]}, {study.first_model} misses a year's load by "
                f"{row.mean_absolute_percent_error:.1f}% on average."
            )
        if len(self._change_sentences) <= _MOST_IN_HEADLINE:
            sentences += self._change_sentences
        return sentences

    def _cautions(self) -> list[str]:
        years, notes = self._first, list(self._tally.cautions)
        if self._scores.empty:
            notes.append("The study has no validation, so the error of its loads is not known.")
        in_gap = (years.days == 0) & (years.sampled_days == 0)
        if in_gap.any():
            notes.append(
                f"{in_gap.sum()} of {len(years)} water years lie in long gaps in the record, and "
                "have no load."
            )
        if incomplete := int((~years.complete & ~in_gap).sum()):
            notes.append(
                f"{incomplete} of {len(years)} water years lack flow on some days, and have no "
                "annual load."
            )
        if unsampled := int((years.complete & (years.sampled_days == 0)).sum()):
            notes.append(
                f"{unsampled} water years have no sample, so their loads rest on other years."
            )
        if extrapolated := int((years.complete & (years.share_above_sampled_flow > 0.2)).sum()):
            notes.append(
                f"In {extrapolated} water years, over a fifth of the load comes from flows above "
                "any that was sampled."
            )
        for model, by_river in self._details.items():
            biased = [
                f"{river} ({bias:+.0f}%)"
                for river, d in by_river.items()
                if abs(bias := d["flux_bias_percent"]) > 15
            ]
            if biased:
                notes.append(
                    f"{model} misses the total load of the sampled days in {', '.join(biased)}."
                )
        return notes

    def _loads(self) -> Section:
        section, samples = Section("Loads"), self._table("observations", "time")
        means = {
            "load_kg": "load (kg a year)",
            "yield_kg_km2": "yield (kg/km²)",
            "flow_weighted_concentration": f"flow-weighted ({self.study.target.unit})",
        }
        by_river = self._first.groupby("river", sort=False)
        table = by_river[list(means)].mean().assign(**{"complete years": by_river.complete.sum()})
        section.table(
            table.dropna(axis=1, how="all").rename(columns=means).reset_index(),
            f"The means of complete water years, by {self.study.first_model}.",
        )
        daily = self._table("loads/daily", "date")
        for river, days in daily[daily.model == self.study.first_model].groupby(
            "river", sort=False
        ):
            figure = load_figures.hydrograph(
                days,
                samples[samples.station == river],
                self._annual[self._annual.river == river],
                self.study.target.unit,
            )
            section.figure(
                figure,
                f"{river}: discharge, the concentration by {self.study.first_model} beside the "
                "samples, and annual loads.",
            )
        return section

    def _changes(self) -> Section:
        several = len(self.study.rivers) > 1
        section = Section(f"{'Are the rivers' if several else 'Is the river'} getting better?")
        if not self._change_sentences:
            section.text(
                "That takes `auto` or `wrtds` among the models, and two whole water years."
            )
            return section
        section.text(
            "A wet year carries more than a dry one, whatever is done on the land. Flow-normalised "
            "values are what each year would have had under the whole record's flows.",
            f"These are by {self._normalising_model}.",
        )
        section.items(self._change_sentences)
        for river, years in self._normalised.groupby("river", sort=False):
            section.figure(
                load_figures.normalised_years(years, self.study.target.unit),
                f"{river}: flow-normalised load and concentration, with 90% bands.",
            )
        rows = self._change_rows.dropna(subset="change")
        figures = {name: rows[name].map(shown) for name in ("change", "lower", "upper")}
        units = {"load_kg": "load (kg a year)", "concentration": self.study.target.unit}
        section.table(
            rows.assign(**figures, quantity=rows.quantity.map(units)).rename(
                columns={"chance_rising": "chance of a rise"}
            ),
            "The changes by every model, with 90% intervals",
            folded=True,
        )
        return section

    def _errors(self) -> Section:
        section, scores = Section("How wrong they may be"), self._scores
        if scores.empty:
            return section
        predictions = self._table("validation/predictions")
        for scheme, part in scores[scores.scale == "annual"].groupby("scheme", sort=False):
            section.table(
                _named(part[part.river == ALL_RIVERS], "model"),
                f"{_ANNUAL_SCHEMES[scheme]}: water-year loads of all rivers.",
            )
            if len(self.study.rivers) > 1:
                section.table(
                    _named(part[part.river != ALL_RIVERS], "river", "model"),
                    "The same by river",
                    folded=True,
                )
        if len(thinned := predictions[predictions.scheme == "thinning"]):
            section.figure(
                load_figures.thinning_errors(thinned), "Errors under thinning, without outliers."
            )
        for scheme, part in scores[scores.scale == "daily"].groupby("scheme", sort=False):
            section.table(
                _named(part, "river", "model", "folds"),
                f"Daily loads under `{scheme}` folds",
                folded=len(part) > 20,
            )
        if len(days := predictions[predictions.scheme == "random"]):
            section.text(
                "Days of tiny load dominate rRMSE, and a negative rBIAS is an overestimate.",
                "Random folds leave a day's neighbours in the training, which flatters any method "
                "that follows nearby samples.",
            )
            section.figure(load_figures.fold_boxes(days), "rRMSE of each random fold.")
            section.figure(
                load_figures.ensemble_sizes(self._table("validation/ensemble_size")),
                "The error by the size of the ensemble.",
            )
        return section

    def _trends(self) -> Section:
        section, trends = Section("Trends"), self._table("loads/trends")
        trends["quantity"] = trends.quantity.str.removesuffix("_kg").str.replace("_", " ")
        tested = trends[(trends.model == self.study.first_model) & trends.p.notna()]
        columns = ["river", "quantity", "years", "percent_a_year", "p"]
        section.table(
            tested[columns].rename(columns={"percent_a_year": "slope (% a year)"}),
            "Mann-Kendall tests of complete water years. Loads follow the weather, so compare "
            "them with the discharge.",
        )
        return section

    def _data(self) -> Section:
        section, samples, target = Section("Data"), self._table("observations"), self.study.target
        rivers = self._table("rivers").rename(columns={"area_km2": "area (km²)"})
        section.table(
            rivers.rename(columns=lambda name: name.replace("_", " ")),
            f"The records. Discharge is in m³/s, and concentration in {target.unit}.",
        )
        section.rejected_rows(self._tally)
        section.flagged_rows(self._table("flagged"))
        section.figure(
            load_figures.correlations(samples, "value", target.unit),
            "Concentration against discharge.",
        )
        section.figure(
            load_figures.correlations(
                samples.assign(tonnes=samples.load_kg / 1000), "tonnes", "load (t a day)"
            ),
            "Load against discharge.",
        )
        add_annual_correlations(section, samples, self.study.year_start, target.unit)
        return section

    def _models(self) -> Section:
        section = Section("Models")
        for model, by_river in self._details.items():
            plain = [
                {"river": river}
                | {key: shown(v) for key, v in details.items() if not isinstance(v, list | dict)}
                for river, details in by_river.items()
            ]
            if len(plain[0]) > 1:
                section.table(
                    pd.DataFrame(plain),
                    f"What `{model}` chose; more is in models/{model}.json",
                    folded=True,
                )
        return section


def _named(scores: pd.DataFrame, *labels: str) -> pd.DataFrame:
    return scores.filter([*labels, *_SCORES]).rename(columns=_SCORES)
