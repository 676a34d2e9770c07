from types import SimpleNamespace

import pytest
from running import tiny_study, tracescape, write_study


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """A study, and its results from a run on this machine that nothing disturbed."""
    folder = tmp_path_factory.mktemp("plain")
    study = write_study(folder, **tiny_study(folder))
    printed = tracescape("run", study, "--results", folder / "results", "--cores", 1)
    return SimpleNamespace(study=study, results=folder / "results/small", printed=printed)
