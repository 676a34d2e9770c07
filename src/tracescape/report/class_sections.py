"""The report's parts for a target with a threshold, and for the DRASTIC index."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tracescape.model_selection.metrics import roc_points
from tracescape.pipeline.results import drastic_maps
from tracescape.report.chances import draw_reliability
from tracescape.report.class_figures import class_map, index_maps, read_classes
from tracescape.report.findings import Findings
from tracescape.report.map_figures import is_crowded
from tracescape.report.parts import Section, listed, percent, titled
from tracescape.report.style import GREY, panels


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


def vulnerability(found: Findings) -> Section:
    study, section = found.study, Section("Vulnerability")
    has_zones = study.target.threshold is not None
    if has_zones:
        section.finding(zone_finding(found))
        _add_model_classes(found, section)
    if not study.drastic:
        return section
    if not has_zones:
        high = found.area_mean(read_classes(found, "drastic/drastic.classes.tif") > 3)
        section.finding(f"The DRASTIC index is high or very high on {percent(high)} of the area.")
    titles = {index_title(name): f"drastic/{name}.classes.tif" for name in drastic_maps(study)}
    section.figure(
        index_maps(found, titles),
        "Classes of the DRASTIC index, which rates the ground and uses no measurement."
        + (" DRASTIC-L adds land use." if len(titles) > 1 else ""),
    )
    for name in drastic_maps(study) if has_zones else []:
        _add_class_table(found, section, name, f"The classes of {index_title(name)}.")
    section.table(
        found.table("drastic/weights").rename(columns=_weight_title),
        "DRASTIC's weights. The original weight as a share of all stands beside the factor's share "
        f"in the splits of `{study.first_model}`.",
        file="drastic/weights.csv",
    )
    return section


def zone_finding(found: Findings) -> str:
    least = found.study.vulnerability.zones_from
    zones = _classes_of(found, found.study.first_model).set_index("class").loc[least:]
    classes = f"class {least}" if len(zones) == 1 else f"classes from {least} up"
    sentence = (
        f"The vulnerable zones, which are the {classes}, cover {percent(zones.area_share.sum())} "
        "of the area"
    )
    if np.isnan(missed := zones.missed.iloc[0]):
        return f"{sentence}. No exceedance was held out, so what they miss is not known."
    return (
        f"{sentence}. Judged by held-out predictions, they miss {percent(missed)} of the "
        f"{_points(found)} that reach the threshold."
    )


def _classes_of(found: Findings, method: str) -> pd.DataFrame:
    table = found.table("vulnerability/classes")
    return table[table.method == method]


def _points(found: Findings) -> str:
    return "values" if found.study.time else "stations"


def _add_model_classes(found: Findings, section: Section) -> None:
    study = found.study
    breaks = _classes_of(found, study.first_model).begins_at.iloc[1:].tolist()
    where = "The second panel has the stations." if is_crowded(found) else "Dots are stations."
    hatched = (found.share_applicable < 0.5).any()
    section.figure(
        class_map(found, breaks),
        f"Vulnerability classes by `{study.first_model}`, with the outline of the vulnerable "
        f"zones. {where}"
        + (" Hatched cells lie outside the area of applicability." if hatched else ""),
    )
    section.text(_breaks(found, breaks))
    for model in study.models:
        caption = f"The classes of `{model}`."
        if found.schemes:
            caption += (
                f" The {_points(found)} are classed by their held-out probabilities under "
                f"`{found.schemes[0]}` folds, and so not always as on the map. The last column "
                "is the share of exceedances that zones from this class up would miss."
            )
        _add_class_table(found, section, model, caption)
    if len(counts := by_sample_count(found)) > 1:
        caption = "Exceedance by the number of samples behind a value."
        if any(source.aggregate == "max" for source in study.observations):
            caption += " A maximum grows with that number."
        section.table(counts, caption, file="observations.csv")


def _add_class_table(found: Findings, section: Section, method: str, caption: str) -> None:
    names = {
        "class": "class",
        "begins_at": "begins at",
        "area_share": "area (%)",
        "points": _points(found),
        "point_share": f"{_points(found)} (%)",
        "exceeding": "exceeding",
        "share_exceeding": "exceeding (% of class)",
        "share_of_exceeding": "share of all exceeding (%)",
        "mean_observed": titled("mean observed", found.study.target.unit),
        "missed": "missed (%)",
    }
    table = _classes_of(found, method)[list(names)]
    table[[name for name, title in names.items() if "%" in title]] *= 100
    section.table(table.rename(columns=names), caption, file="vulnerability/classes.csv")


def _weight_title(column: str) -> str:
    titles = {"original": "original share", "recalculated": "share in the model"}
    return titles.get(column, column.replace("_", " "))


def _breaks(found: Findings, breaks: list[float]) -> str:
    sentence = f"The classes part at probabilities of {listed(f'{cut:g}' for cut in breaks)}"
    if found.study.vulnerability.breaks:
        return f"{sentence}, as the study states."
    return (
        f"{sentence}. These breaks were chosen so that high and very high together hold at least "
        "four in five exceedances. They also hold every place where an exceedance is likelier "
        "than among the observations as a whole."
    )
