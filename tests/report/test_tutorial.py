"""The tutorial's commands, and what they leave. It is one test, so that they run only once."""

import re

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray as xr
from browser import opened
from playwright.sync_api import expect
from standards import cf_problems

from tracescape.bundle import BUNDLE

STATION = "</script><img src=x.png>"  # at 48.56° north, 10.81° east


def test_the_tutorial(tutorial, subtests):
    for check in (files_are_as_listed, figures_are_saved, other_tools_open_it, the_map_works):
        with subtests.test(check.__name__):
            check(tutorial)


def files_are_as_listed(results):
    listed = (BUNDLE / "docs/tutorial.md").read_text().split("| In `results")[1]
    names = re.findall(r"^\| `(.*?)`", listed, re.M)
    assert names
    assert [name for name in names if not (results / name).exists()] == []


def figures_are_saved(results):
    pictures = sorted(results.glob("figures/*.png"))
    assert len(pictures) == (results / "report.html").read_text().count('<img src="data:') > 3
    provenance = (results.parent / "provenance.html").read_text()
    for picture in pictures:
        assert picture.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert picture.name in provenance


def other_tools_open_it(results):
    files = [file for file in results.glob("*/*.nc") if file.parent.name != "work"]
    assert {file.parent.name for file in files} == {"maps", "predictors", "trends"}
    assert {file.name: found for file in files if (found := cf_problems(file))} == {}
    with rasterio.open(f"netcdf:{results / 'maps/rf.nc'}:prediction") as raster:
        assert (raster.crs.to_epsg(), raster.bounds) == (4326, (10, 48, 11.5, 49))
        north, south, blank = raster.sample([(11, 48.8), (11, 48.1), (10.1, 48.9)], 1)
        assert north > 3 * south
        assert np.isnan(blank)
    stations = gpd.read_file(results / "places.gpkg", layer="stations").set_index("station")
    assert stations.geometry[STATION].coords[0] == pytest.approx((10.81, 48.56))
    assert (len(stations), stations.n_values[STATION]) == (21, 18)


def the_map_works(results):
    maps = xr.load_dataset(results / "maps/rf.nc")
    observed = pd.read_csv(results / "observations.csv").set_index(["station", "time"]).value
    with opened(results / "report.html") as page:
        cells, place = page.locator("canvas.cells"), page.locator("#viewer-place")

        def click(lat, lon):
            page.locator("#viewer-map").scroll_into_view_if_needed()
            box = cells.bounding_box()
            page.mouse.click(
                box["x"] + box["width"] * (lon - 10) / 1.5, box["y"] + box["height"] * (49 - lat)
            )

        def numbers(pattern):
            return [float(text) for text in re.search(pattern, place.inner_text()).groups()]

        def picture():
            return cells.evaluate("canvas => canvas.toDataURL()")

        first = picture()
        page.fill("#viewer-time", "18")
        expect(page.locator("#viewer-period")).to_have_text("2020-07")
        assert picture() != first

        click(48.69, 11.19)
        cell = maps.sel(time="2020-07-01").sel(lat=48.69, lon=11.19, method="nearest")
        assert numbers(r"median (\S+) .*\n90% interval (\S+) to (\S+)") == pytest.approx(
            [cell[name].item() for name in ("prediction", "lower", "upper")], rel=0.01
        )
        assert len(page.get_attribute("#viewer-series .prediction", "points").split()) == 36

        click(48.56, 10.81)
        expect(place).to_contain_text(f"Station {STATION}")
        assert numbers(r"observed (\S+)") == pytest.approx([observed[STATION, "2020-07-01"]], 1e-3)
        expect(page.locator("#viewer-series .observed")).to_have_count(18)

        layers = page.locator("#viewer-layer option").all_inner_texts()
        assert {"Prediction", "Interval width", "Trend"} <= set(layers)
        assert ("Applicability" in layers) == ("applicable" in maps)
        for layer in layers:
            page.select_option("#viewer-layer", label=layer)
        page.select_option("#viewer-layer", label="Trend")
        expect(page.locator("#viewer-legend")).to_contain_text("mg/L as N a year")

        width = cells.bounding_box()["width"]
        page.click(".leaflet-control-zoom-in")
        page.wait_for_function(
            f"document.querySelector('canvas.cells').offsetWidth > {1.9 * width}"
        )
        page.emulate_media(media="print")
        expect(page.locator("#viewer")).to_be_hidden()
