"""Keeping a regression from saying more than its samples do.

Half a year of samples cannot tell a trend from a season. The two terms then take large
coefficients that cancel among the samples, and give absurd values a little way outside them.
"""

import numpy as np

from tracescape.core.kernels import kernel
from tracescape.loads.methods.censored import Floats

REACH = 4.0  # in standard deviations of the samples


@kernel()
def supported(rows: Floats, moments: Floats, reach: Floats) -> Floats:
    """Rows of a design, moved to where the samples support a prediction. Most stay as they are.

    The columns are a constant, log flow, and further terms, the least trusted last. `moments` are
    the samples' mean products of those columns. Each term is measured by the part of it that the
    terms before it leave unexplained, in the samples' standard deviations. Beyond its `reach`,
    flow is held. Any other term fades out, which leaves the regression without that term.
    """
    factor, moved = whitening_factor(moments), rows.copy()
    size = len(moments)
    scores, kept = np.empty(size), np.empty(size)
    for n in range(len(rows)):
        for i in range(size):
            unexplained, explained = rows[n, i], 0.0
            for j in range(i):
                unexplained -= factor[i, j] * scores[j]
                explained += factor[i, j] * kept[j]
            scores[i] = kept[i] = unexplained / factor[i, i]
            if abs(scores[i]) > reach[i]:
                kept[i] = reach[i] * np.sign(scores[i]) if i == 1 else reach[i] ** 2 / scores[i]
            moved[n, i] = explained + factor[i, i] * kept[i]
    return moved


@kernel()
def whitening_factor(moments: Floats) -> Floats:
    """Cholesky's factor, in which a term that never varies has a tiny spread in place of none."""
    factor = np.zeros(moments.shape)
    for i in range(len(moments)):
        for j in range(i + 1):
            rest = moments[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            least = 1e-12 * (1 + moments[i, i])
            factor[i, j] = rest / factor[j, j] if j < i else np.sqrt(max(rest, least))
    return factor
