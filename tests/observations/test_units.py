import pytest

from tracescape.errors import UserError
from tracescape.observations.units import conversion_factor

N, NO3 = 14.0067, 62.0049


@pytest.mark.parametrize(
    ("written", "wanted", "factor"),
    [
        ("mg/l as N", "mg/L as N", 1),
        ("mg/l asNO3", "mg/L as N", N / NO3),
        ("mg/L as N", "mg/L as NO3", NO3 / N),
        ("µg/l as N", "mg/L as N", 1e-3),
        ("ug N/L", "mg/L as N", 1e-3),
        ("mg N/l******", "mg/L as N", 1),
        ("mgN/L", "mg/L as N", 1),
        ("mg/L NO3-N", "mg/L as N", 1),
        ("mg NO3/L", "mg/L as N", N / NO3),
        ("mg/L (as n)", "mg/L as N", 1),
        ("µmol/L", "mg/L as N", N / 1000),
        ("µM", "mg/L as NO3", NO3 / 1000),
        ("mg/L as PO4", "µg/L as P", 1000 * 30.9738 / 94.9714),
        ("ug N m-3", "ug/m3 as N", 1),
        ("µg m⁻³ as NO3", "ug/m3 as N", N / NO3),
        ("ppb", "mg/L", 1e-3),
        ("‰ vs VSMOW-SLAP", "permil", 1),
        ("sq mi", "km2", 2.589988),
        ("cfs", "m3/s", 0.0283168),
        ("NTU", "ntu", 1),
        ("1", "1", 1),
    ],
)
def test_factors_equal_hand_calculations(written, wanted, factor):
    assert conversion_factor(written, wanted) == pytest.approx(factor, rel=1e-5)


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("mg/L", "mg/L as N"),
        ("mg/kg as N", "mg/L as N"),
        ("mg/L as P", "mg/L as N"),
        ("mg/L as NO2+NO3", "mg/L as N"),
        ("umol/L", "mg/L"),
        ("ppb", "ug/m3"),
        ("JCU", "NTU"),
        ("", "mg/L"),
    ],
)
def test_an_unknown_or_vague_unit_is_never_guessed(written, wanted):
    with pytest.raises(UserError, match="the unit"):
        conversion_factor(written, wanted)
