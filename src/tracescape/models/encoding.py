"""Classes as numbers that trees and regressions can use."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracescape.core.block import Block
from tracescape.core.samples import Samples
from tracescape.model_selection.splitters import station_splits
from tracescape.models.base import Wrapper

_FOLDS = 10
_COMMON = 20  # sites, among which one has little say in its class's mean


@dataclass(frozen=True)
class ClassMeans:
    codes: NDArray
    means: NDArray
    sites: NDArray
    overall: float  # for a class that training did not meet

    @classmethod
    def of(cls, values: NDArray, y: NDArray, site: NDArray, overall: float) -> ClassMeans:
        """A class seen at few sites is drawn towards the overall mean, by one site's worth."""
        codes, member = np.unique(values, return_inverse=True)
        means = np.bincount(member, y) / np.bincount(member)
        sites = np.bincount(np.unique(site * len(codes) + member) % len(codes))
        return cls(codes, (sites * means + overall) / (sites + 1), sites, overall)

    def encode(self, values: NDArray) -> NDArray[np.float32]:
        position = np.searchsorted(self.codes, values).clip(max=len(self.codes) - 1)
        is_known = self.codes[position] == values
        return np.where(is_known, self.means[position], self.overall).astype(np.float32)


class TargetEncoded(Wrapper):
    """Each class becomes its mean target, the order in which a tree's best split lies.

    A training row of a rare class gets the mean of other sites' rows. With its own value in that
    mean, the class would give the answer away, and the model would trust classes that are only
    noise. A common class keeps one number, since ranks and trees would magnify any scatter in it.
    """

    def _prepare(self, samples: Samples) -> Samples:
        self.encodings_: dict[int, ClassMeans] = {}
        if not (columns := samples.columns_of("categorical")):
            return samples
        x, y, site, overall = np.array(samples.x), samples.y, samples.site, float(samples.y.mean())
        splits = station_splits(samples, _FOLDS, self.seed_) if np.ptp(site) else []
        for column in columns:
            codes = samples.x[:, column]
            self.encodings_[column] = of_all = ClassMeans.of(codes, y, site, overall)
            x[:, column] = of_all.encode(codes)
            is_rare = np.isin(codes, of_all.codes[of_all.sites < _COMMON])
            for others, own in splits if is_rare.any() else []:
                of_others = ClassMeans.of(codes[others], y[others], site[others], overall)
                x[own & is_rare, column] = of_others.encode(codes[own & is_rare])
        kinds = {name: kind for name, kind in samples.kinds.items() if kind != "categorical"}
        return replace(samples, x=x, kinds=kinds)

    def adapt(self, block: Block) -> Block:
        columns = list(block.columns)
        for i, encoding in self.encodings_.items():
            columns[i] = replace(columns[i], values=encoding.encode(columns[i].values))
        return replace(block, columns=columns)
