"""The interactive map in a browser, against the NetCDF file that it was made from."""

import re
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyproj
import pytest
import xarray as xr
from browser import PHONE, opened, sideways_overflow, wait_for_map
from playwright.sync_api import expect

from tracescape.io.rasters.crs import make_frame, make_grid
from tracescape.report.findings import Findings
from tracescape.report.page import render_page
from tracescape.report.parts import Section
from tracescape.report.viewer import viewer
from tracescape.study.study import Study

CRS, WEST, NORTH, CELL, SHAPE = "EPSG:5070", -1e6, 2.5e6, 25_000, (60, 80)
MONTHS = pd.date_range("2020", periods=12, freq="MS")
TO_DEGREES = pyproj.Transformer.from_crs(CRS, "EPSG:4326", always_xy=True)
# By column and row. The first two overlap on the screen.
STATIONS = {"Mill Creek": (20.2, 10.5), "Mill Pond": (20.8, 10.5), "Ford": (60.5, 40.5)}


def degrees(column, row):
    return TO_DEGREES.transform(WEST + column * CELL, NORTH - row * CELL)[::-1]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Values over six decades, in a page with so little room that they are at their coarsest."""
    folder = tmp_path_factory.mktemp("viewer")
    median = np.random.default_rng(0).lognormal(-2, 2.5, (12, *SHAPE)).astype(np.float32)
    applicable = np.broadcast_to(np.arange(SHAPE[1]) < 70, median.shape).astype(np.int8)
    fields = {"prediction": median, "lower": median / 7, "upper": median * 6}
    maps = xr.Dataset(
        {
            name: (("time", "y", "x"), field)
            for name, field in (fields | {"applicable": applicable}).items()
        }
    )
    (folder / "maps").mkdir()
    maps.to_netcdf(folder / "maps/auto.nc")
    study = Study.model_validate(
        {
            "name": "rivers",
            "target": {"name": "nitrate", "unit": "mg/L", "transform": "log"},
            "time": {"start": 2020, "end": 2020},
            "observations": [{"path": str(folder / "samples.csv"), "unit": "mg/L"}],
        }
    )
    found = Findings(study, folder)
    found.grid = make_grid(make_frame(CRS, WEST, NORTH, CELL, CELL, SHAPE), np.arange(4800))
    found.stations = pd.DataFrame(
        [(name, *degrees(x, y), int(y) * 80 + int(x)) for name, (x, y) in STATIONS.items()],
        columns=["station", "lat", "lon", "cell"],
    )
    found.observations = pd.DataFrame(
        {
            "station": [*STATIONS, "Ford", "Ford"],
            "time": MONTHS[[0, 0, 0, 1, 2]],
            "value": [1.25, 2.5, 0.025, 0.4, 0.3],
            "n_samples": [1, 1, 1, 1, 3],
            "censored": [0, 0, 1, 0, 1],
        }
    )
    part = viewer(found, 50_000)
    assert "coarsened" in part["caption"]
    assert "about 2 digits" in part["caption"]
    page = render_page("Rivers", ["A long opening."] * 20, [], [Section("Map", [part])])
    (folder / "report.html").write_text(page, encoding="utf-8")
    return SimpleNamespace(report=folder / "report.html", maps=maps)


def answer(page):
    return page.inner_text("#viewer-place")


def find(page, text):
    page.fill("#viewer-find", text)
    page.press("#viewer-find", "Enter")
    return answer(page)


def cell_in(text):
    x, y = map(float, re.search(r"x (\S+) m, y (\S+) m", text).groups())
    return int((x - WEST) // CELL), int((NORTH - y) // CELL)


def on_screen(page, column, row):
    box = page.locator("canvas.cells").bounding_box()
    return box["x"] + box["width"] * column / SHAPE[1], box["y"] + box["height"] * row / SHAPE[0]


def test_the_map_in_a_browser(made, subtests):
    """One test, so that the browser starts once."""
    with opened(made.report) as page:
        for check in (digits_hold, places_are_found, mouse_works, keys_work, phone_fits):
            with subtests.test(check.__name__):
                page.goto(made.report.as_uri())
                wait_for_map(page)
                check(page, made.maps)


def digits_hold(page, maps):
    random = np.random.default_rng(1)
    for month in (0, 7, 11):
        page.fill("#viewer-time", str(month))
        for column, row in random.uniform(0, SHAPE[::-1], (8, 2)):
            text = find(page, "{:.4f}, {:.4f}".format(*degrees(column, row)))
            x, y = cell_in(text)
            assert max(abs(x - column), abs(y - row)) < 4  # its block's cell
            printed = re.search(r"median (\S+) mg/L\n90% interval (\S+) to (\S+) mg/L", text)
            for name, number in zip(
                ("prediction", "lower", "upper"), printed.groups(), strict=True
            ):
                digits, exact = Decimal(number.replace(",", "")), maps[name][month, y, x].item()
                assert digits == pytest.approx(Decimal(exact), rel=Decimal("0.05"))
                if exact < 100:  # above, a zero may only hold a place
                    assert digits == Decimal(exact).quantize(digits)
            assert ("outside the area of applicability" in text) == (x >= 70)


def places_are_found(page, maps):
    assert cell_in(find(page, "ford")) == (60, 40)
    assert "below detection, less than 0.05 mg/L" in answer(page)
    expect(page.locator("#viewer-series .undetected")).to_have_count(1)
    page.fill("#viewer-time", "2")
    assert "observed 0.3 mg/L, with 1 of 3 samples below detection" in answer(page)
    lat, lon = degrees(*STATIONS["Ford"])
    for text in (
        f"{lat:.2f} {lon:.2f}",
        f"{-lon:.2f}° W, {lat:.2f}° N",
        f"{lat:.2f}; {lon:.2f}".replace(".", ","),
        f"{int(lat)}°{lat % 1 * 60:.0f}'N {int(-lon)}°{-lon % 1 * 60:.0f}'W",
        f"x {WEST + 60.5 * CELL} m, y {NORTH - 40.5 * CELL} m",
    ):
        assert "no cell there" in find(page, "10, 10")
        assert "Station Ford" in find(page, text)
    assert "2 stations" in find(page, "mill")
    assert "No station has that name" in find(page, "nowhere")


def mouse_works(page, maps):
    page.mouse.move(*on_screen(page, 40, 30))
    lat, lon = re.search(r"(\S+)° N, (\S+)° W", page.inner_text("#viewer-position")).groups()
    assert (float(lat), -float(lon)) == pytest.approx(degrees(40, 30), abs=0.1)
    for column, name in (19.8, "Mill Creek"), (21.2, "Mill Pond"):
        page.mouse.click(*on_screen(page, column, 10.5))
        assert f"Station {name}" in answer(page)
    beside, of_map = (page.locator(f"#viewer-{name}").bounding_box() for name in ("place", "map"))
    assert beside["x"] > of_map["x"] + of_map["width"]
    assert beside["y"] == pytest.approx(of_map["y"], abs=5)

    def is_hatched(column):
        x, y = on_screen(page, column, 25)
        inked = "(canvas, [x, y]) => canvas.getContext('2d').getImageData(x, y, 9, 9).data.some(Boolean)"
        return page.locator("canvas.overlay").evaluate(inked, [x - of_map["x"], y - of_map["y"]])

    assert (is_hatched(45), is_hatched(75)) == (False, True)


def keys_work(page, maps):
    keys = page.keyboard

    def tab_to(name):
        for _ in range(12):
            keys.press("Tab")
            if page.evaluate("document.activeElement.id") == f"viewer-{name}":
                return
        pytest.fail(f"Tab does not reach {name}")

    tab_to("find")
    keys.type("Ford\n")
    tab_to("layer")
    keys.press("ArrowDown")
    tab_to("later")
    keys.press("Enter")
    assert "2020-02\n" in answer(page)
    assert "observed 0.4 mg/L" in answer(page)
    tab_to("map")
    keys.press("Enter")
    middle = cell_in(answer(page))
    assert middle == pytest.approx((40, 30), abs=3)
    keys.press("+")
    keys.press("Shift+ArrowRight")
    page.wait_for_selector(".leaflet-pan-anim", state="detached")
    keys.press("Enter")
    assert cell_in(answer(page))[0] > middle[0]

    text, zoom = answer(page), page.locator("canvas.cells").evaluate("cells => cells.style.width")
    page.click("nav a")
    page.wait_for_url("**#layer=*")
    page.reload()
    wait_for_map(page)
    assert answer(page) == text
    assert page.input_value("#viewer-layer") == "width"
    assert page.locator("canvas.cells").evaluate("cells => cells.style.width") == zoom


def phone_fits(page, maps):
    page.set_viewport_size(PHONE)
    page.reload()
    wait_for_map(page)
    page.locator("#viewer-map").scroll_into_view_if_needed()
    page.mouse.click(*on_screen(page, *STATIONS["Ford"]))
    assert "Station Ford" in answer(page)
    for name in ("map", "place"):
        expect(page.locator(f"#viewer-{name}")).to_be_in_viewport(ratio=0.99)
    assert sideways_overflow(page) <= 0
