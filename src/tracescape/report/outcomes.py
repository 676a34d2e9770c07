"""What the report says differently of values, and of the probability of reaching a threshold."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from tracescape.core.target import Exceedance
from tracescape.report import charts, network_figures
from tracescape.report.chances import add_chance_scores
from tracescape.report.class_sections import roc_and_reliability, zone_finding
from tracescape.report.comparisons import add_member_curves, add_station_averages
from tracescape.report.findings import Findings
from tracescape.report.parts import SCALE_NAMES, Section, counted, percent

FEW_STATIONS = 20
_WEAK_R2 = 0.2
_UNSEEN = {"station": "At stations", "given": "On given folds"}
_IN_A_GROUP = "In whole groups of stations"
_METRICS = "validation/metrics.csv"


def outcome_report(found: Findings) -> OutcomeReport:
    outcome = found.study.target.outcome
    if isinstance(outcome, Exceedance):
        return ExceedanceReport(found, outcome)
    return ValuesReport(found)


@dataclass
class OutcomeReport(ABC):
    found: Findings

    @abstractmethod
    def subject(self) -> str:
        """What follows "This study maps"."""

    @abstractmethod
    def headline(self) -> Iterator[str]:
        """How well the first model does at a station that it has not seen."""

    @abstractmethod
    def main_score(self, scheme: str) -> str:
        """A clause about the first model."""

    @abstractmethod
    def score_finding(self, scheme: str) -> str:
        """The sentence that opens the section on errors."""

    @abstractmethod
    def score_cautions(self, scheme: str) -> Iterator[str]: ...

    @abstractmethod
    def add_scores(self, section: Section, scores: pd.DataFrame) -> None: ...

    @abstractmethod
    def fitting_methods(self) -> Iterator[str]: ...

    def conclusions(self) -> Iterator[str]:
        """What else belongs in the opening."""
        yield from ()

    def station_cautions(self) -> Iterator[str]:
        """For a study that has enough stations in all."""
        yield from ()


class ValuesReport(OutcomeReport):
    def subject(self) -> str:
        return self.found.label

    def headline(self) -> Iterator[str]:
        found, study = self.found, self.found.study
        if found.observations.value.nunique() == 1:
            yield "All values are equal, so the map is flat."
            return
        if not (scheme := found.leading_scheme):
            return
        where = _UNSEEN.get(scheme, _IN_A_GROUP)
        yield (
            f"{where} that the model `{study.first_model}` has not seen, "
            f"{self.main_score(scheme)} on average, and R² is {self._r2(scheme)}."
        )
        if self._scale_name:
            yield (
                f"On the {self._scale_name} scale, which it was fitted on, R² is "
                f"{self._r2(scheme, study.target.transform)}."
            )
        if study.at_stations and study.has_map:
            yield (
                "With the cell's predictors in place of the station's own, as on the map, it is "
                f"off by {found.amount(found.score(scheme, 'mae_at_cell'))}."
            )
        if "random" in found.schemes and study.time:
            on_scale = " on the original scale" if self._scale_name else ""
            yield (
                f"Random folds give an R² of {self._r2('random')}{on_scale}, but they describe "
                "only places that have a station."
            )

    def main_score(self, scheme: str) -> str:
        return f"it is off by {self.found.amount(self.found.score(scheme, 'mae'))}"

    def score_finding(self, scheme: str) -> str:
        found = self.found
        sentence = (
            f"Under `{scheme}` folds, `{found.study.first_model}` is off by "
            f"{found.amount(found.score(scheme, 'mae'))} on average"
        )
        if scheme == "holdout" and found.holdout_means:  # which have no intervals
            return f"{sentence}, for {found.holdout_means}."
        coverage = percent(found.score(scheme, "coverage"))
        return f"{sentence}, and {coverage} of the held-out values lie in their 90% interval."

    def score_cautions(self, scheme: str) -> Iterator[str]:
        found, transform = self.found, self.found.study.target.transform
        where = _where(scheme)
        if (r2 := found.score(scheme, "r2")) < _WEAK_R2:
            how = "worse" if r2 < 0 else "little better"
            if self._scale_name and found.score(scheme, "r2", transform) >= _WEAK_R2:
                yield (
                    f"{where} the model tells low values from high ones, but it misses the size of "
                    f"the highest. On the original scale it does {how} than one mean for all "
                    f"(R² {self._r2(scheme)})."
                )
            else:
                yield f"{where} the model does {how} than one mean for all (R² {self._r2(scheme)})."
        checked = next((s for s in (scheme, *found.schemes) if found.has_score(s, "coverage")), "")
        if checked and (coverage := found.score(checked, "coverage")) < 0.8:
            held = percent(coverage)
            yield f"{_where(checked)} the 90% intervals are too narrow: they hold {held}."

    def add_scores(self, section: Section, scores: pd.DataFrame) -> None:
        found, study = self.found, self.found.study
        caption = (
            f"{found.titled('Scores of held-out values')}. RMSE is the root mean squared error, "
            "MAE the mean absolute error, and bias the mean of predicted − observed. The slope is "
            "of predicted against observed, and CCC is Lin's concordance; both are 1 at best."
        )
        if self._scale_name:
            caption += (
                f" Rows on the {self._scale_name} scale have no unit. The prediction is a median, "
                "so on the original scale it tends to lie below the mean of the observations."
            )
        if "plausible" in found.predictions:
            caption += " A non-detect is scored as a plausible value below its limit."
        if study.at_stations and study.has_map:
            caption += " The MAE of the map uses the cell's predictors, not the station's own."
        if study.validation.products:
            caption += (
                " Other products are scored where they have a value, and may have been trained on "
                "these stations."
            )
        section.table(scores, caption, file=_METRICS)
        add_station_averages(found, section)
        section.figure(
            charts.observed_against_predicted(found),
            f"Held-out predictions of `{study.first_model}`. Perfect ones lie on the line.",
        )
        section.figure(
            charts.residuals(found),
            f"Errors under `{found.schemes[0]}` folds, as predicted − observed. The histogram "
            "leaves out the outer 1% at each end.",
        )
        add_chance_scores(found, section)
        if study.time:
            scheme, rows = network_figures.shown_stations(found)
            section.figure(
                network_figures.station_series(found, rows),
                f"The longest records that were held out under `{scheme}` folds, with their "
                "predictions.",
            )
            if len(found.models_and_products) > 1:
                section.figure(
                    network_figures.station_boxes(found, rows),
                    "Errors at the same stations, without outliers.",
                )

    def fitting_methods(self) -> Iterator[str]:
        if self._scale_name:
            yield (
                f"Models were fitted on the {self._scale_name} scale, and means recovered by "
                "Duan's smearing."
            )

    @property
    def _scale_name(self) -> str | None:
        return SCALE_NAMES.get(self.found.study.target.transform)

    def _r2(self, scheme: str, scale: str = "original") -> str:
        return f"{self.found.score(scheme, 'r2', scale):z.2f}".replace("-", "−")


@dataclass
class ExceedanceReport(OutcomeReport):
    outcome: Exceedance

    def subject(self) -> str:
        return f"the {self.found.label}"

    def headline(self) -> Iterator[str]:
        found = self.found
        share = percent(self.outcome.of(found.observations.value).mean())
        yield f"Of the values, {share} reach that threshold."
        if scheme := found.leading_scheme:
            where = _UNSEEN.get(scheme, _IN_A_GROUP)
            yield (
                f"{where} that the model `{found.study.first_model}` has not seen, "
                f"{self.main_score(scheme)}, where 0.5 is chance and 1 is perfect."
            )

    def main_score(self, scheme: str) -> str:
        return f"its AUC is {self.found.score(scheme, 'auc'):.2f}"

    def conclusions(self) -> Iterator[str]:
        if self.found.study.has_map:
            yield zone_finding(self.found)

    def score_finding(self, scheme: str) -> str:
        found = self.found
        return (
            f"Under `{scheme}` folds, `{found.study.first_model}` has an AUC of "
            f"{found.score(scheme, 'auc'):.2f}. That is the chance that a value which reaches the "
            "threshold gets a higher probability than one which does not."
        )

    def score_cautions(self, scheme: str) -> Iterator[str]:
        if (auc := self.found.score(scheme, "auc")) < 0.65:
            how = "no" if auc <= 0.5 else "little"
            yield f"Under `{scheme}` folds the model does {how} better than chance (AUC {auc:.2f})."

    def station_cautions(self) -> Iterator[str]:
        observations = self.found.observations
        exceeds = self.outcome.of(observations.value)
        for rows, side in ((exceeds, "reach"), (~exceeds, "lie below")):
            if (count := observations.station[rows].nunique()) < FEW_STATIONS:
                yield (
                    f"Values {side} the threshold at only {counted(count, 'station')}, so the "
                    "scores and the map are uncertain."
                )

    def add_scores(self, section: Section, scores: pd.DataFrame) -> None:
        section.table(
            scores,
            "Scores of held-out values. The Brier score is the mean squared error of the "
            "probabilities. For the later columns, a probability of 0.5 or more counts as "
            "reaching the threshold. Precision is the share of such alarms that are right, recall "
            "the share of exceedances that are found, and F1 their harmonic mean. “Below” gives "
            "the same for the values under the threshold.",
            file=_METRICS,
        )
        section.figure(
            roc_and_reliability(self.found),
            f"Held-out probabilities under `{self.found.schemes[0]}` folds. On the left, the line "
            "is chance. On the right, true probabilities lie on it.",
        )
        add_member_curves(self.found, section)

    def fitting_methods(self) -> Iterator[str]:
        limit = self.found.limit_in_words(self.outcome.threshold)
        yield (
            f"Models learned whether a value reached {limit}, and their probabilities were "
            "calibrated at held-out stations by Platt's scaling."
        )


def _where(scheme: str) -> str:
    return "At unseen stations" if scheme == "station" else f"Under `{scheme}` folds"
