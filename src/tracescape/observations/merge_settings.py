"""How monitoring networks are joined and screened."""

from pydantic import Field

from tracescape.core.settings import Settings


class Merging(Settings):
    """When two names or ids count as one station."""

    distance_km: float = Field(3, ge=0)
    """The two must lie within this distance. Stations this close are always held out together, even
    if they are not merged."""
    tolerance: float = Field(0.05, ge=0)
    """Their values for the same months must mostly differ by less than this, in the target's
    unit."""


class Screening(Settings):
    """Further [tests for doubtful values](observations.md#doubtful-values). Values that fail one
    are listed in `flagged.csv`."""

    deuterium_excess: tuple[float, float] | None = (-10, 30)
    """The usual range of the deuterium excess, δ2H − 8 δ18O, in a source that has both isotopes.
    `null` skips this test."""
    moran: float | None = Field(0.001, gt=0, lt=1)
    """The significance level of local Moran's I, a test that finds values unlike those of the
    neighbouring stations. `null` skips this test."""
    remove: bool = False
    """`true` rejects the flagged values. Otherwise they are still used."""
