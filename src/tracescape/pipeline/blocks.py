"""How a map is cut into blocks, each the work of one job."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter

from tracescape.study.models import CommonSettings

VALUES_PER_BLOCK = 4_000_000
_MOST_CELLS = 1_000_000  # a block holds every predictor of its cells


@dataclass(frozen=True)
class YearPlan:
    """What the jobs of a per-period model need to know of a year before they run."""

    digest: str  # of its rows
    fewest_sites: dict[str, int]  # in any period, by network, and under "" for all together


@dataclass(frozen=True)
class Plan:
    """What is known of a study's size once its training table is made."""

    cells: int
    rows: int
    years: dict[str, YearPlan]

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, path: Path) -> Plan:
        return TypeAdapter(cls).validate_json(path.read_text())

    def cell_ranges(self, periods: int, values_per_block: int) -> list[str]:
        """Even ranges, as `start-stop`."""
        count = -(-self.cells // min(max(values_per_block // periods, 1), _MOST_CELLS))
        return [f"{self.cells * i // count}-{self.cells * (i + 1) // count}" for i in range(count)]

    def may_fall_back(self, year: str, model: CommonSettings) -> bool:
        """Whether a period of the year may have too few stations for a model of its own."""
        fewest = self.years[year].fewest_sites
        return (
            max(fewest.get(network, 0) for network in model.train_on or [""]) < model.min_stations
        )


def parse_range(text: str) -> slice:
    return slice(*map(int, text.split("-")))
