"""Whether mapped chances come true as often as they say."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tracescape.core.target import Exceedance
from tracescape.report.findings import Findings
from tracescape.report.parts import Section
from tracescape.report.style import GREY, panels
from tracescape.validation.scoring import chance_column, scored_values


def draw_reliability(panel: Axes, chance: pd.Series, reached: pd.Series) -> None:
    """Each point is a group of rows with like chances."""
    count = np.clip(len(chance) // 40, 3, 10)
    group = np.ceil(chance.rank(pct=True) * count)
    means = [values.groupby(group).mean() for values in (chance, reached)]
    panel.plot(*means, marker="o", markersize=4)


def add_chance_scores(found: Findings, section: Section) -> None:
    study, scheme = found.study, found.schemes[0]
    rows = found.predictions.query("model == @study.first_model and scheme == @scheme")
    limits = [
        limit
        for limit in study.summaries.limits
        if chance_column(limit) in rows and rows[chance_column(limit)].notna().all()
    ]
    if not limits:
        return
    figure, axes = panels(len(limits), 3.2, 3)
    for panel, limit in zip(axes, limits, strict=True):
        name, words = chance_column(limit), found.limit_in_words(limit)
        mean, share, brier, auc = (
            found.score(scheme, f"{metric}_{name}")
            for metric in ("mean_chance", "share", "brier", "auc")
        )
        section.text(
            f"Under `{scheme}` folds, the mean chance of reaching {words} is {mean:.1%}, and "
            f"{share:.1%} of the values reached it.",
            ""
            if np.isnan(auc)
            else f"The AUC is {auc:.2f}. The Brier score is {brier:.3f}, where one chance for all "
            f"would score {share * (1 - share):.3f}, and lower is better.",
        )
        draw_reliability(panel, rows[name], Exceedance("", "", limit).of(scored_values(rows)))
        panel.axline((0, 0), slope=1, color=GREY, linewidth=0.8, zorder=0)
        panel.set(title=words, xlabel="predicted chance", ylabel="share that reached it")
        panel.set_box_aspect(1)
    section.figure(figure, "Reliability of the held-out chances. True chances lie on the line.")
