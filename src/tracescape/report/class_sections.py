"""The report's parts for a target with a threshold, and for the DRASTIC index."""

import numpy as np
import pandas as pd
import rasterio
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tracescape.model_selection.metrics import roc_points
from tracescape.report.chances import draw_reliability
from tracescape.report.findings import Findings
from tracescape.report.map_figures import bare, draw_map, map_panels
from tracescape.report.parts import Section, listed
from tracescape.report.style import GREY, panels
from tracescape.vulnerability.classes import COLOURS, NAMES

_COLUMNS = {
    "class": "class",
    "begins_at": "begins at",
    "area_share": "area (%)",
    "points": "points",
    "point_share": "points (%)",
    "exceeding": "exceeding",
    "share_of_exceeding": "of all exceeding (%)",
    "share_exceeding": "of the class's points (%)",
    "mean_observed": "mean observed",
    "missed": "missed from here up (%)",
}


def roc_and_reliability(found: Findings) -> Figure:
    figure, (roc, reliability) = panels(2, 3.8)
    rows = found.predictions[found.predictions.scheme == found.schemes[0]]
    for model, part in rows.groupby("model", sort=False):
        auc = found.score(found.schemes[0], "auc", model=model)
        roc.plot(
            *roc_points(part.exceeds.to_numpy(bool), part.predicted.to_numpy(), 1000),
            label=f"{model}, AUC {auc:.2f}",
        )
        draw_reliability(reliability, part.predicted, part.exceeds)
    roc.set(title="ROC curve", xlabel="false positive rate", ylabel="true positive rate")
    roc.legend(loc="lower right")
    reliability.set(
        title="Reliability", xlabel="predicted probability", ylabel="share that exceeds"
    )
    for panel in (roc, reliability):
        panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, zorder=0)
        panel.set_box_aspect(1)
    return figure


def by_sample_count(found: Findings) -> pd.DataFrame:
    rows = found.observations
    group = pd.cut(
        rows.n_samples, [0, 1, 2, 4, 8, np.inf], labels=["1", "2", "3 to 4", "5 to 8", "9 or more"]
    )
    exceeds = found.study.target.outcome.of(rows.value).groupby(
        group.rename("samples"), observed=True
    )
    return exceeds.agg(
        **{"values": "size", "exceeding (%)": lambda part: 100 * part.mean()}
    ).reset_index()


def index_title(index: str) -> str:
    return index.upper().replace("_", "-")


def add_class_tables(found: Findings, section: Section) -> None:
    study, table = found.study, found.table("vulnerability/classes")
    zones = (
        table[table.method == study.first_model]
        .set_index("class")
        .loc[study.vulnerability.zones_from :]
    )
    missed = zones.missed.iloc[0]
    section.text(
        _breaks(found, table[table.method == study.first_model].begins_at.iloc[1:]),
        f"The vulnerable zones, {study.vulnerability.zones_from} and above, cover "
        f"{zones.area_share.sum():.0%} of the area.",
        "Without validation, what they miss is not known."
        if np.isnan(missed)
        else (
            f"They miss {missed:.0%} of the exceeding points, judged by out-of-fold "
            "probabilities. The last column below gives that share for other choices."
        ),
    )
    shares = [name for name, label in _COLUMNS.items() if "%" in label]
    table[shares] *= 100
    for method, part in table.groupby("method", sort=False):
        how = (
            f", by out-of-fold probabilities under `{found.schemes[0]}` folds"
            if method in study.models and found.schemes
            else ""
        )
        section.table(
            part[list(_COLUMNS)].rename(columns=_COLUMNS),
            "The points in each class of "
            f"{method if method in study.models else index_title(method)}{how}.",
        )
    if len(counts := by_sample_count(found)) > 1:
        section.table(
            counts, "Exceedance by the number of samples behind a value. A maximum grows with it."
        )


def _breaks(found: Findings, breaks: pd.Series) -> str:
    sentence = f"The classes part at probabilities of {listed(f'{cut:g}' for cut in breaks)}"
    if found.study.vulnerability.breaks:
        return f"{sentence}, as the study states."
    return (
        f"{sentence}. These were chosen so that high and very high hold at least four in five "
        "exceedances, and every place where one is likelier than among all the stations."
    )


def class_maps_figure(found: Findings, files: dict[str, str]) -> Figure:
    colours = ListedColormap(np.array(COLOURS) / 255)
    figure, axes = map_panels(found, len(files), 3)
    for panel, (title, name) in zip(axes, files.items(), strict=True):
        with rasterio.open(found.folder / name) as file:
            classes = file.read(1).ravel()[found.grid.cells]
        draw_map(
            panel,
            found,
            np.where(classes, classes, np.float32(np.nan)),
            None,
            BoundaryNorm(np.arange(6) + 0.5, 5),
            colours,
            hatched=name.startswith("maps/"),
        )
        bare(panel, title)
    patches = [
        Patch(facecolor=colours(i), edgecolor=GREY, linewidth=0.3, label=name)
        for i, name in enumerate(NAMES)
    ]
    figure.legend(handles=patches, loc="outside lower center", ncols=5)
    return figure
