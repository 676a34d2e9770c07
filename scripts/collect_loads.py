"""Join all rivers' and methods' loads, and test their trends."""

from pathlib import Path

from tracescape import store
from tracescape.job import run_rule
from tracescape.loads.totals import joined
from tracescape.loads.trends import annual_trends
from tracescape.spreadsheet import write_csv


def main(parts: list[Path], outputs: dict[str, Path]) -> None:
    tables = joined(store.load_all(dict, parts))
    for name, table in (tables | {"trends": annual_trends(tables["annual"])}).items():
        write_csv(table, outputs[name])


if __name__ == "__main__":
    run_rule(main)
