"""What fitting chose, as `models/<name>.json` has it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any


def join_details(years: Sequence[dict[str, Any]], pooled: dict[str, Any] | None) -> dict[str, Any]:
    """A pooled model's details, or a per-period model's years with the periods that fell back."""
    if not years:
        assert pooled
        return pooled
    impurity: Counter[str] = Counter()
    for year in years:
        impurity.update(year.get("impurity", {}))
    return {
        "pooled_periods": [period for year in years for period in year["pooled_periods"]],
        "periods": [row for year in years for row in year.get("periods", [])],
        "impurity": dict(impurity) or (pooled or {}).get("impurity", {}),
    }
