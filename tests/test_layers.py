"""A package imports only from those before it, so the library knows nothing of the workflow."""

import re

import pytest

from tracescape.bundle import PACKAGE

LIBRARY = (
    *("core", "io", "observations", "grids", "geostatistics", "model_selection", "models"),
    *("uncertainty", "estimators", "maps", "validation", "trends", "loads", "vulnerability"),
    *("origin", "next_stations"),
)
ORDER = ("bundle", *LIBRARY, "study", "pipeline", "report", "demo", "cli")


@pytest.mark.parametrize(
    "package", sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py"))
)
def test_a_package_imports_only_from_those_before_it(package):
    allowed = {*ORDER[: ORDER.index(package) + 1], "__version__"}
    for module in (PACKAGE / package).rglob("*.py"):
        text = module.read_text(encoding="utf-8")
        imported = set(re.findall(r"(?m)^\s*(?:from|import) tracescape(?:\.| import )(\w+)", text))
        assert imported <= allowed, module
        if package in LIBRARY:
            assert not re.search(r"(?m)^\s*(from|import) snakemake", text), module
