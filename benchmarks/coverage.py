"""How often 90% intervals hold the truth in the synthetic worlds of the tests, and their widths.

Run it with `tests` on the PYTHONPATH.
"""

import argparse

import numpy as np
import pandas as pd
import trend_worlds
import worlds
from threadpoolctl import threadpool_limits

from tracescape.core.sphere import nearest_km
from tracescape.trends.evidence import Evidence

# The range in km, the sill and the nugget of what the predictors leave unexplained.
FIELDS = [(300, 1, 0.05), (100, 0.5, 0.2), (300, 0, 0.3)]
TRENDS = {
    "Differ from place to place": {"spread": 0.04},
    "A clear rise, nearly the same everywhere": {"mean": 0.06, "spread": 0.01},
    "A clear rise, the same everywhere": {"mean": 0.06},
    "None": {},
    "None, with persistent weather": {"persistence": 0.5},
    "None, and no shared weather": {"weather": 0},
    "None, with falling detection limits": {"limits": trend_worlds.FALLING_LIMITS},
}
NORMAL_WIDTH = 3.29  # of a 90% interval, in standard deviations


def held_and_width(truth, estimate, lower, upper):
    """The width is a root mean square, over the width that the errors call for."""
    held = np.mean((lower <= truth) & (truth <= upper))
    width = np.sqrt(np.mean((upper - lower) ** 2) / np.mean((estimate - truth) ** 2))
    return f"{held:.0%} ({width / NORMAL_WIDTH:.2f})"


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def regions():
    print_row("World", "Model", "Regions' mean", "Their share", "Whole area's mean", "Its share")
    for years, count in ((0, 60), (2, 30)):
        for kind in ("none", "log", "threshold"):
            for model in ("auto", "rf"):
                made = (worlds.world(n, model, kind, years, *FIELDS[n % 3]) for n in range(count))
                table, cells = pd.concat(world.table() for world in made), []
                for _, rows in table.groupby(table.region == worlds.ZONES[-1].name):
                    means = rows.true_mean, rows["mean"], rows.lower, rows.upper
                    shares = rows.true_share, rows.share, rows.share_lower, rows.share_upper
                    cells += [held_and_width(*means), held_and_width(*shares)]
                print_row(f"{years} years, {kind}", model, *cells)


def slopes():
    print_row("True slopes", "Cells", "Regions", "Supported within 60 km of a station")
    places, time = trend_worlds.PLACES, trend_worlds.TIME
    for name, settings in TRENDS.items():
        of_cells, of_regions, supported = [], [], []
        for seed in range(100):
            samples, truth = trend_worlds.world(seed, **settings)
            field = Evidence.of(samples, time, time.span, False, 0).field
            found = field.at(places)
            of_cells.append([truth, found.slope, found.reach(0.1)])
            is_near = nearest_km(field.sites.places, places) < 60
            supported.append(np.mean((np.abs(found.slope) > found.reach(0.05))[is_near]))
            for zone in worlds.ZONES[:-1:2]:
                size = len(zone.cells)
                own = field.of_mean(places[zone.cells], np.full(size, 1 / size), size)
                of_regions.append([[truth[zone.cells].mean()], own.slope, own.reach(0.1)])
        cells = [
            held_and_width(truth, slope, slope - reach, slope + reach)
            for truth, slope, reach in map(np.hstack, (of_cells, of_regions))
        ]
        print_row(name, *cells, f"{np.mean(supported):.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", choices=["regions", "slopes"])
    with threadpool_limits(1):
        {"regions": regions, "slopes": slopes}[parser.parse_args().figures]()
