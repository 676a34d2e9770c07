"""Checks of the tables of observations."""

from collections.abc import Sequence

from tracescape.core.errors import UserError, suggest
from tracescape.core.steps import steps_within
from tracescape.core.time import Time
from tracescape.observations.settings import Source, other_role
from tracescape.pipeline.inputs import named_files

_SMALL_BYTES = 5 * 2**20  # a source up to this size is read whole


def check_source(
    source: Source,
    unit: str | None,
    time: Time | None,
    carried: dict[str, bool] | None = None,
    is_alone: bool = False,
) -> None:
    """Where there are other sources, one without a usable row stops no run."""
    from tracescape.observations.diagnosis import FINER_DATES, nothing_left
    from tracescape.observations.sources import read_source

    if not unit or sum(file.stat().st_size for file in named_files(source)) > _SMALL_BYTES:
        _check_headers(source, time, list(carried or ()))
        return
    reading = read_source(source, unit, time, carried=carried)
    reasons = reading.samples.reason
    if (reasons.isna() | (reasons == "")).any():
        return
    if time and (vague := [why for why in reasons.unique() if f"gives no {time.step}" in why]):
        raise UserError(f"No row can be used: {vague[0]}. {FINER_DATES}")
    if is_alone:
        raise UserError(nothing_left(reading.samples, [reading], reading.places, time))


def _check_headers(source: Source, time: Time | None, carried: Sequence[str]) -> None:
    from tracescape.io.rasters.crs import parse_crs
    from tracescape.io.tables.dates import DATE_PARTS
    from tracescape.observations.columns import wanted_samples, wanted_stations
    from tracescape.observations.diagnosis import FINER_DATES
    from tracescape.observations.filters import require_filtered_columns
    from tracescape.observations.finding import as_its_files_are, find_samples, find_stations

    source = as_its_files_are(source)
    if source.crs:
        parse_crs(source.crs)
    stations = find_stations(source, wanted_stations(source, carried))
    listed = {role for found in stations for role in found.header.positions}
    for found in find_samples(source, wanted_samples(source, time is not None, carried)):
        label, own = found.part.label, set(found.header.positions)
        require_filtered_columns(own | listed, source, label)
        if source.columns.x and "lat" not in own and not source.crs:
            raise UserError(f"{label} has x and y, so the source needs their `crs`.")
        for name in carried:
            if {name, other_role(name)}.isdisjoint(own | listed):
                raise UserError(f'{label} has no column "{name}", which the study names.')
        parts = set(DATE_PARTS) & own
        if time and parts and "time" not in own:
            may_give = parts | ({"season"} if "quarter" in parts else set())
            if may_give.isdisjoint(steps_within(time.step)):
                raise UserError(f"{label} gives no {time.step}. {FINER_DATES}")


def check_station_column(sources: Sequence[Source], name: str) -> None:
    """It is enough that one table of one source has it."""
    from tracescape.observations.columns import wanted_samples, wanted_stations
    from tracescape.observations.finding import as_its_files_are, find_samples, find_stations

    headers = []
    for source in sources:
        try:
            source = as_its_files_are(source)
            tables = find_stations(source, wanted_stations(source, [name]))
            tables += find_samples(source, wanted_samples(source, False, [name]))
        except UserError:  # the source's own check says why
            return
        headers += [table.header for table in tables]
    if all({name, other_role(name)}.isdisjoint(header.positions) for header in headers):
        known = [column for header in headers for column in header.names if column]
        raise UserError(f'No table of observations has a column "{name}". {suggest(name, known)}')
