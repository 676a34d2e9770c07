"""Every study file in the docs is valid."""

import re

import pytest
import yaml

from tracescape.bundle import BUNDLE
from tracescape.study.loading import load_study
from tracescape.study.study import Study

PAGES = [BUNDLE / "README.md", BUNDLE / "config/README.md", *sorted(BUNDLE.glob("docs/*.md"))]
EXAMPLES = [
    pytest.param(text, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, text in enumerate(re.findall(r"```ya?ml\n(.*?)```", page.read_text(), re.S), 1)
]
# What an excerpt leaves out.
REST = {
    "target": {"name": "nitrate", "unit": "mg/L as N"},
    "grid": {"resolution": 1, "bounds": [0, 0, 2, 2]},
    "observations": [{"path": "samples.csv", "unit": "mg/L as N"}],
    "predictors": {f"p{i}": {"path": f"{i}.tif"} for i in range(8)},
}


@pytest.mark.parametrize("text", EXAMPLES)
def test_an_example_is_a_valid_study(text, tmp_path):
    given = yaml.safe_load(text)
    if not given.keys() & {*Study.model_fields, "rivers"}:
        given = {"predictors": given}
        text = yaml.safe_dump(given)
    rest = {key: value for key, value in REST.items() if key not in given}
    changed = [name for scenario in given.get("scenarios", {}).values() for name in scenario]
    if changed and "predictors" in rest:
        rest["predictors"] = {name: {"path": f"{name}.tif"} for name in changed}
    path = tmp_path / "study.yaml"
    path.write_text(text + (yaml.safe_dump(rest) if rest and "kind" not in given else ""))
    load_study(path)
