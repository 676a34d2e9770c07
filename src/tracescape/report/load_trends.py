"""The report's sections on how the rivers change: with the weather evened out, and with it."""

import pandas as pd

from tracescape.report import load_figures
from tracescape.report.load_findings import LoadFindings, rivers_in_words
from tracescape.report.parts import Section, listed, percent, together

_ALPHA = 0.05


def changes(found: LoadFindings) -> Section:
    several, unit = len(found.study.rivers) > 1, found.study.target.unit
    section = Section(f"{'Are the rivers' if several else 'Is the river'} getting better?")
    if not found.change_sentences:
        section.finding(
            "This study cannot tell. That needs `auto`, `wrtds` or `wrtds_k` among its models, and "
            "two whole water years."
        )
        return section
    section.finding(*change_findings(found))
    section.text(
        "A wet year carries more than a dry one, whatever is done on the land. Flow-normalised "
        "values are what each year would have had under the whole record's flows.",
        f"These are by `{found.normalising_model}`.",
    )
    section.items(found.change_sentences)
    for river, years in found.normalised.groupby("river", sort=False):
        section.figure(
            load_figures.normalised_years(years, unit),
            f"{river}: flow-normalised load and concentration, with 90% bands.",
        )
    section.table(
        _changes_table(found),
        "The flow-normalised changes by each model that gives them, with 90% intervals.",
        folded=True,
        file="loads/changes.csv",
    )
    return section


def change_findings(found: LoadFindings) -> list[str]:
    """A sentence on all rivers for each period."""
    rows = found.changes[found.changes.model == found.normalising_model]
    by_period = rows[rows.quantity == "load_kg"].groupby("period", sort=False)
    return [_verdicts(str(period), part) for period, part in by_period]


def _verdicts(period: str, rows: pd.DataFrame) -> str:
    rose, fell = rows.lower > 0, rows.upper < 0
    rivers = {
        "fell": rows.river[fell],
        "rose": rows.river[rose],
        "shows no clear change": rows.river[rows.change.notna() & ~rose & ~fell],
        "is not known": rows.river[rows.change.isna()],
    }
    clauses = [f"{how} in {rivers_in_words(some)}" for how, some in rivers.items() if len(some)]
    return f"From {period.replace('-', ' to ')}, the flow-normalised load {listed(clauses)}."


def _changes_table(found: LoadFindings) -> pd.DataFrame:
    table = []
    for row in found.changes.dropna(subset="change").itertuples():
        quantity, scale = f"concentration ({found.study.target.unit})", 1.0
        if row.quantity == "load_kg":
            unit, scale = found.mass_unit(found.annual.load_kg[found.annual.river == row.river])
            quantity = f"load ({unit} a year)"
        figures = together(row.change / scale, row.lower / scale, row.upper / scale)
        chance = "" if pd.isna(row.chance_rising) else percent(row.chance_rising)
        table.append((row.river, row.model, row.period, quantity, *figures, chance))
    columns = ["river", "model", "period", "quantity", "change", "from", "to", "chance of a rise"]
    return pd.DataFrame(table, columns=columns)


def trends(found: LoadFindings) -> Section:
    section, rows = Section("Trends"), found.table("loads/trends")
    rows = rows[(rows.model == found.study.first_model) & rows.p.notna()]
    if rows.empty:
        return section
    clear = rows[(rows.quantity == "load_kg") & (rows.p < _ALPHA)]
    rivers = {"rises": clear.river[clear.slope > 0], "falls": clear.river[clear.slope < 0]}
    clauses = [f"{how} in {rivers_in_words(some)}" for how, some in rivers.items() if len(some)]
    verdict = listed(clauses) if clauses else "shows no trend"
    section.finding(f"With wet and dry years left in, the annual load {verdict} at p < {_ALPHA}.")
    names = {"load_kg": "load", "flow_weighted_concentration": "flow-weighted concentration"}
    table = pd.DataFrame(
        {
            "river": rows.river,
            "quantity": rows.quantity.replace(names),
            "period": rows.first_year.astype(str) + "-" + rows.last_year.astype(str),
            "complete years": rows.years,
            "slope (% of the mean a year)": rows.percent_a_year,
            "p": rows.p,
        }
    )
    section.table(
        table,
        f"Sen's slopes and Mann-Kendall tests of water years, by `{found.study.first_model}`. "
        "Loads follow the weather, so compare them with the discharge.",
        file="loads/trends.csv",
    )
    return section
