"""Running a study from a program or a notebook."""

from os import PathLike
from pathlib import Path

from tracescape.bundle import TARGETS
from tracescape.core.errors import UserError, suggest
from tracescape.pipeline.launcher import launch
from tracescape.pipeline.reading import Results
from tracescape.pipeline.results import results_of
from tracescape.study.loading import load_study


def run(
    study: str | PathLike[str],
    results: str | PathLike[str] = "results",
    *,
    target: str = "report",
    cores: int | str = "all",
    profile: str | None = None,
    verbose: bool = False,
) -> Results:
    """Runs a study file, as `tracescape run` does, and returns its results.

    Only what has changed since the last run is made again. The `tables` and `maps` of the results
    give DataFrames and xarray Datasets by name, and `report` is the report's path.

    A fault in the study file raises a `ValueError`. A run that stops raises a `RuntimeError` that
    holds the cause. The workflow has a process of its own, and its progress goes to `sys.stderr`.
    With `verbose`, that is Snakemake's own output.

    >>> from pathlib import Path
    >>> from tempfile import mkdtemp
    >>> folder = Path(mkdtemp())
    >>> _ = (folder / "wells.csv").write_text(
    ...     "station,lat,lon,value\\nA,50.5,4.5,1200\\nB,51.5,5.5,3400\\n"
    ... )
    >>> _ = (folder / "nitrate.yaml").write_text('''
    ... target: {name: nitrate, unit: mg/L}
    ... grid: {resolution: 1, bounds: [4, 50, 6, 52]}
    ... observations: {path: wells.csv, unit: ug/L}
    ... predictors: {north: {derive: lat}}
    ... ''')
    >>> results = run(folder / "nitrate.yaml", folder / "results", target="observations")
    >>> results.tables["observations"][["station", "value"]]
      station  value
    0       A    1.2
    1       B    3.4
    """
    if target not in TARGETS:
        raise UserError(f'There is no target "{target}". {suggest(target, TARGETS)}')
    study_file, root = Path(study).expanduser().resolve(), Path(results).expanduser().resolve()
    settings = load_study(study_file)
    launch(
        study_file,
        root,
        target=target,
        cores=cores,
        profile=profile,
        verbose=verbose,
        all_to_stderr=True,
    )
    # Other files in the folder may be an earlier run's, and stale.
    names = results_of(settings, target)
    if names and settings.kind == "map" and target not in ("observations", "predictors"):
        names = [*results_of(settings, "observations"), *results_of(settings, "predictors"), *names]
    return Results(root / settings.name, names)
