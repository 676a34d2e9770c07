"""Estimate one river's loads by one method, from all its samples."""

import json
from pathlib import Path

from tracescape import store
from tracescape.errors import UserError
from tracescape.job import run_rule
from tracescape.loads.estimation import DRAWS, estimate_record
from tracescape.loads.reading import RiverData
from tracescape.loads.totals import flux_bias, labelled, load_tables
from tracescape.seeds import derive_seed
from tracescape.study.load_models import LoadModelSettings


def main(
    river: str,
    model: str,
    data: Path,
    method: LoadModelSettings,
    year_start: int,
    seed: int,
    tables: Path,
    details: Path,
) -> None:
    read = store.load(RiverData, data)
    try:
        estimate = estimate_record(method, read.record, derive_seed(seed, river), DRAWS)
    except UserError as error:
        raise UserError(f"{river}, {model}: {error}") from None
    totals = load_tables(read, estimate, year_start, derive_seed(seed, river, "gaps"))
    store.save(labelled(totals, river, model), tables)
    details.write_text(
        json.dumps({"flux_bias_percent": flux_bias(read, estimate), **estimate.details})
    )


if __name__ == "__main__":
    run_rule(main)
