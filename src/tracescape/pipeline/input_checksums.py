"""Has Snakemake remember the checksums of its jobs' inputs.

When a job ends, Snakemake reads every input once for each output, and starts no other job
meanwhile. Each block of a map has the whole layers as inputs, so that time would grow with the
square of the map.
"""

from pathlib import Path
from typing import Any

from tracescape.pipeline.digests import DigestCache


def remember_input_checksums(digests: DigestCache) -> None:
    from snakemake.io import _IOFile

    read_anew = _IOFile.checksum

    async def checksum(
        file: Any, threshold: int | None = None, force: bool = False, algorithm: Any = None
    ) -> str | None:
        is_plain = not (force or algorithm or file.is_storage)
        if is_plain and await file.is_checksum_eligible(threshold):
            return f"sha256:{digests.of(Path(file.file).absolute())}"
        return await read_anew(file, threshold, force, algorithm)

    _IOFile.checksum = checksum
