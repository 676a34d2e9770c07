"""Which columns a source's tables must and may have."""

from collections.abc import Sequence

from tracescape.observations.formats import LAYOUTS, Names
from tracescape.observations.headers import Wanted
from tracescape.study.observations import Columns, Source


def other_role(column: str) -> str:
    """The role of a column that the study names itself, such as one in `where`."""
    return f"column {column}"


def wanted_samples(source: Source, dated: bool, station_columns: Sequence[str]) -> Wanted:
    layout = LAYOUTS[source.format]
    stated = _stated(source.columns)
    names = {**layout.stations, **layout.samples}
    required = [*layout.required, *stated]
    if source.stations:
        required.append("station")
    elif not source.station_files() and not {"lat", "x"} & set(stated):
        required += ["x", "y"] if source.crs else ["lat", "lon"]
    if "year" in stated:
        names.pop("time")
        required = [role for role in required if role != "time"]
    elif dated:
        required.append("time")
    for role, needed in (("parameter", source.parameter), ("unit", not source.unit)):
        if needed:
            names.setdefault(role, [role, f"{role}s"])
            required.append(role)
    return Wanted(
        _with_others(_overridden(names, stated), source, station_columns),
        list(dict.fromkeys(required)),
        keep={"parameter": source.parameter} if source.parameter else {},
        **layout.options,
    )


def wanted_stations(source: Source, station_columns: Sequence[str]) -> Wanted:
    layout = LAYOUTS[source.format]
    stated = _stated(source.stations.columns) if source.stations else {}
    names = _overridden(layout.stations, stated)
    if source.columns.station and "station" not in stated:
        names["station"] = [source.columns.station, *names["station"]]
    position = (
        ["x", "y"] if "x" in stated or (source.crs and "lat" not in stated) else ["lat", "lon"]
    )
    options = {key: value for key, value in layout.options.items() if key != "header_if_absent"}
    required = list(dict.fromkeys(["station", *position, *stated]))
    return Wanted(_with_others(names, source, station_columns), required, **options)


def _stated(columns: Columns) -> Names:
    return {role: [name] for role, name in columns.model_dump(exclude_none=True).items()}


def _overridden(names: Names, stated: Names) -> dict[str, Sequence[str]]:
    """The user's names replace the format's. So does the user's kind of coordinates."""
    unwanted = ("x", "y") if "lat" in stated else ("lat", "lon") if "x" in stated else ()
    return {**{role: name for role, name in names.items() if role not in unwanted}, **stated}


def _with_others(names: Names, source: Source, station_columns: Sequence[str]) -> Names:
    return {**names, **{other_role(name): [name] for name in [*source.where, *station_columns]}}
