import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real files and other programs' answers, which is no part of the project."""
    folder = os.environ.get("TRACESCAPE_DATA")
    if not folder:
        pytest.skip("set TRACESCAPE_DATA to run the checks on real data")
    return Path(folder).resolve()
