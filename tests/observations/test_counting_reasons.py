"""The count of rows left out, by reason."""

import pandas as pd

from tracescape.observations.diagnosis import count_reasons


def counted(rows_by_reason):
    reasons = [reason for reason, rows in rows_by_reason.items() for _ in range(rows)]
    counts = count_reasons(pd.DataFrame({"reason": pd.Categorical(reasons)}))
    assert sum(counts.values()) == len(reasons)
    return counts


def test_reasons_that_differ_only_in_what_they_quote_keep_their_own_counts():
    reasons = {'quality is "Poor"': 9, "duplicate": 5, 'quality is "Pending"': 4}
    assert list(counted(reasons).items()) == list(reasons.items())


def test_hundreds_of_one_pattern_hide_no_second_cause():
    dates = {f'"{year}-13-01" is not a date': 2 for year in range(1700, 2000)}
    assert counted(dates | {'"spring" is not a date': 1}) == {
        '"1700-13-01" is not a date (and 299 more with other digits)': 600,
        '"spring" is not a date': 1,
    }


def test_the_rarest_of_many_texts_are_counted_under_none_of_their_names():
    counts = counted({f'site is "{name}"': rows for rows, name in enumerate("abcdefghij", 1)})
    assert counts == {
        'site is "…" (5 rarer texts)': 15,
        **{f'site is "{name}"': rows for rows, name in enumerate("fghij", 6)},
    }
