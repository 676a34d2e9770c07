"""The report's section on trends."""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracescape.core.time import span_label
from tracescape.pipeline.results import trend_maps
from tracescape.report import map_figures, trust
from tracescape.report.findings import Findings
from tracescape.report.methods import TESTS
from tracescape.report.parts import Section, counted, percent
from tracescape.trends.settings import LEAST_TREND_YEARS

Span = tuple[date, date]
_MOST_OPEN, _MOST_FOLDED = 15, 500  # regions


def trends(found: Findings) -> Section:
    section, spans = Section("Trends"), _fields_by_span(found)
    if not spans:
        return section
    section.finding(*trend_findings(found))
    if tested := [span for span in spans if _is_tested(span)]:
        section.text(
            "A small p of a mapped series is no evidence by itself, because a model repeats its "
            "own noise in every cell. A trend counts as significant only if its p also passes "
            "false discovery control, and the stations' own slopes support its sign."
        )
    for span, fields in spans.items():
        if span not in tested:
            caption = f"The mean of {span[1].year} minus that of {span[0].year}."
            section.figure(map_figures.difference_map(found, fields["difference"]), caption)
            continue
        _add_slopes(found, section, span, fields)
        if span == tested[0]:
            trust.add_trend_skill(found, section)
        _add_regions(found, section, span)
    return section


def trend_findings(found: Findings) -> list[str]:
    """A sentence for each span."""
    target, sentences = found.study.target, []
    subject = target.name if target.threshold is None else "the probability"
    for span, fields in _fields_by_span(found).items():
        if not _is_tested(span):
            sentences.append(
                f"From {span[0].year} to {span[1].year}, the map changes by "
                f"{found.amount(found.area_mean(fields['difference']))} on average, but two years "
                "cannot be tested for a trend."
            )
            continue
        rising = found.area_mean(fields["significant"] * (fields["slope"] > 0))
        falling = found.area_mean(fields["significant"] * (fields["slope"] < 0))
        (most, how), (rest, other) = sorted([(rising, "rises"), (falling, "falls")], reverse=True)
        found_in_words = f"no cell has a significant trend{_unless_in_means(found, span)}"
        if most:
            found_in_words = (
                f"{subject} {how} significantly on {percent(most)} of the area, and {other} "
                f"significantly on {percent(rest) if rest else 'none'} of it"
            )
        sentences.append(f"Over {span_label(span)}, {found_in_words}.")
    return sentences


def _unless_in_means(found: Findings, span: Span) -> str:
    """A mean over many cells can show what no single cell does."""
    table = found.table("regional_trends")
    clear = table[(table.period == span_label(span)) & table.significant.astype(bool)]
    if clear.empty:
        return ""
    if found.study.regions:
        return f" by itself, but the mean has one in {counted(len(clear), 'region')}"
    how = "rises" if clear.slope.iloc[0] > 0 else "falls"
    return f" by itself, but the mean of the whole area {how} significantly"


def _fields_by_span(found: Findings) -> dict[Span, dict[str, NDArray]]:
    if found.repeats_yearly:
        return {}
    files = zip(found.study.trend_spans, trend_maps(found.study), strict=True)
    return {span: found.fields(file) for span, file in files}


def _is_tested(span: Span) -> bool:
    return span[1].year - span[0].year + 1 >= LEAST_TREND_YEARS


def _add_slopes(found: Findings, section: Section, span: Span, fields: dict[str, NDArray]) -> None:
    trend = found.study.trend
    assert trend
    stations = found.table("station_trends")
    stations = stations[stations.period == span_label(span)].dropna(subset="slope")
    passing = found.area_mean(fields["p"] < trend.alpha)
    section.text(
        f"Over {span_label(span)}, the {TESTS[trend.method]} of the mapped series gives p < "
        f"{trend.alpha:g} on {percent(passing)} of the area.",
        trust.slope_coverage(fields, stations),
    )
    caption = f"Sen's slope of the {found.prediction_in_words}, {span_label(span)}."
    if len(stations):
        caption += f" Dots are the stations' own slopes, and are larger where p < {trend.alpha:g}."
    section.figure(map_figures.trend_maps(found, fields, stations), caption)


def _add_regions(found: Findings, section: Section, span: Span) -> None:
    trend = found.study.trend
    assert trend
    table = found.table("regional_trends")
    table = table[table.period == span_label(span)]
    table = table.assign(steepness=table.slope.abs())
    table = table.sort_values(["significant", "steepness"], ascending=False, kind="stable")
    if found.study.regions:
        directions = np.sign(table.slope[table.significant.astype(bool)])
        counts = (sum(directions > 0), sum(directions < 0))
        rising, falling = (f"{count:,}" if count else "none" for count in counts)
        section.text(
            f"Over {span_label(span)}, the mean rises significantly in {rising} of the "
            f"{counted(len(table), 'region')}, and falls significantly in {falling}."
        )
    first, which = table.head(_MOST_OPEN), "by region, the significant and steepest first"
    if found.chosen_regions:
        first = pd.DataFrame({"region": found.chosen_regions}).merge(table)
        which = "in the chosen regions"
    elif not found.study.regions:
        which = "in the whole area"
    section.table(
        _named(found, first),
        f"The trend of the mean over {span_label(span)}, {which}. The {1 - trend.alpha:.0%} "
        "interval of the true slope comes from the stations, so the map's slope can lie outside "
        "it. p tests the mapped series alone, and a significant trend needs both. The shares are "
        "of significant cells.",
        file="regional_trends.csv",
    )
    others = table[~table.region.isin(first.region)]
    count = f"{_MOST_FOLDED} of the " if len(others) > _MOST_FOLDED else "the "
    section.table(
        _named(found, others.head(_MOST_FOLDED)),
        f"The same over {span_label(span)} for {count}other regions.",
        folded=True,
        file="regional_trends.csv",
    )


def _named(found: Findings, table: pd.DataFrame) -> pd.DataFrame:
    names = {
        "slope": f"slope ({found.unit_a_year})",
        "slope_lower": "interval from",
        "slope_upper": "to",
        "p": "p",
        "significant": "significant",
        "n_stations": "stations",
        "share_rising": "rising (% of area)",
        "share_falling": "falling (% of area)",
    }
    table = table.assign(significant=np.where(table.significant, "yes", "no"))
    table[["share_rising", "share_falling"]] *= 100
    return table[["region", *names]].rename(columns=names)
