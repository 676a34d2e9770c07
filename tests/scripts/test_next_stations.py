"""The script that ranks new stations. The small map has a station at each cell's centre."""

import pandas as pd
import pytest

from tracescape.core.errors import UserError
from tracescape.next_stations.settings import NextStations
from tracescape.report.findings import Findings
from tracescape.report.next_station_section import next_stations

CANDIDATES = """station,lat,lon
west,3,1
middle,3,4.1
beside,3,4.2
east,3,7
twice,3,7
old,2.5,2.5
near,2.55,2.5
abroad,3,50
"""


def ranked(chain, **wanted):
    files = {"table": "next_stations.csv", "rejected": "next_stations.rejected.csv"}
    given = {name: chain.mapped[name] for name in ("blocks", "errors")}
    given |= {"summary": chain.summarise_map.summary, "layers": chain.layers}
    given |= {"samples": chain.samples, "stations": chain.merge_observations.stations}
    given |= {"applicability": chain.explain_model.applicability, "wanted": NextStations(**wanted)}
    return chain.run("rank_next_stations", files, **given)


@pytest.mark.parametrize(
    ("chain", "aim"), [("values", "the map's error"), ("classes", "the wrong side of 7.5 mg/L")]
)
def test_rank_next_stations(chain, aim, request):
    chain = request.getfixturevalue(chain)
    (chain.raw / "candidates.csv").write_text(CANDIDATES)
    wanted = {"count": 5, "min_distance_km": 20, "candidates": str(chain.raw / "candidates.csv")}
    made = ranked(chain, **wanted)
    sites = pd.read_csv(made.table)
    assert list(sites)[:3] == ["rank", "lat", "lon"]
    assert set(sites.station.replace("beside", "middle")) == {"west", "middle", "east"}
    assert sites["rank"].tolist() == [1, 2, 3]
    assert pd.read_csv(made.rejected).set_index("station").reason.to_dict() == {
        "twice": "repeats an earlier position",
        "old": "is a station already",
        "near": "nearer to a station than min_distance_km",
        "abroad": "outside the study area",
    }
    study = chain.study.model_copy(
        update={"next_stations": NextStations(**wanted), "regions": None}
    )
    finding, remarks, *_ = next_stations(Findings(study, chain.folder)).parts
    assert aim in finding["text"]
    assert "no room for the 5" in remarks["text"]


def test_a_map_without_a_free_cell_asks_for_candidates(values):
    with pytest.raises(UserError, match="every cell has a station"):
        ranked(values)
