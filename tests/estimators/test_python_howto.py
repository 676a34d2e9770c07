"""The model of docs/howto-python.md, on the real data that it names."""

import re

import xarray as xr

from tracescape.bundle import BUNDLE
from tracescape.demo.recipes import start_study


def test_the_page_maps_more_sulfate_in_ohio_than_in_oregon(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start_study("us-sulfate", tmp_path / "sulfate")
    page, names = (BUNDLE / "docs/howto-python.md").read_text(encoding="utf-8"), {}
    by_hand = page.split("## Fit a model yourself")[1]
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", by_hand)), names)
    mapped, y = xr.load_dataset("sulfate-2018.nc").prediction, names["y"]
    ohio = mapped.sel(lat=40, lon=-83, method="nearest")
    oregon = mapped.sel(lat=44, lon=-120, method="nearest")
    assert ohio > 2 * oregon
    assert mapped.sel(lat=30, lon=-70, method="nearest").isnull()  # the Atlantic
    error_of_the_median = (y - y.median()).abs().mean()
    assert -names["scores"].mean() < error_of_the_median / 2
