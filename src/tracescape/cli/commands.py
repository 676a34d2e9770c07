"""The `tracescape` command: a thin launcher of the Snakefile."""

import argparse
import csv
import sys
from collections.abc import Sequence
from pathlib import Path

from tracescape import __version__
from tracescape.bundle import REAL_RECIPE, RECIPES, TARGETS
from tracescape.core.errors import RunFailedError, UserError, printable, unusable_file

# Each command imports what it needs, so that `--help` answers at once.


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    split = given.index("--") if "--" in given else len(given)
    options = _parser().parse_args(given[:split])
    options.snakemake = given[split + 1 :]
    try:
        options.command(options)
    except UserError as error:
        print(printable(f"\nError: {error}"), file=sys.stderr)
        return 1
    except RunFailedError:  # the workflow has said why
        return 1
    except OSError as error:
        print(printable(f"Error: {unusable_file(error)}"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tracescape", description="From measurements at stations to validated maps and trends."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser(
        "run", help="run a study", epilog="Arguments after -- go to Snakemake."
    )
    check = commands.add_parser("check", help="list a study's problems without running it")
    init = commands.add_parser("init", help="start a study from your own table, or a recipe")
    demo = commands.add_parser("demo", help="run a real example, then the synthetic recipes")
    predict = commands.add_parser("predict", help="values at your own places and dates")
    for command in (run, check, predict):
        command.add_argument("study", type=Path, metavar="FILE", help="the study file")
    for command in (run, demo, predict):
        command.add_argument(
            "--results", type=Path, default="results", metavar="DIR", help="default: results"
        )
        command.add_argument("--cores", default="all", metavar="N", help="default: all")
        command.add_argument(
            "--profile", metavar="NAME", help="slurm, or a Snakemake profile of your own"
        )
        command.add_argument("--verbose", action="store_true", help="show Snakemake's own output")
    for command in (run, demo):
        command.add_argument(
            "--target",
            choices=TARGETS,
            default="report",
            help="default: report, which is everything",
        )
    recipes = _recipes()
    demo.add_argument("--recipe", choices=recipes, action="append", help="repeatable; default: all")
    init.add_argument("folder", type=Path, metavar="DIR")
    start = init.add_mutually_exclusive_group(required=True)
    start.add_argument("--from", dest="table", type=Path, metavar="TABLE", help="of your stations")
    start.add_argument("--recipe", choices=recipes, help="with its data")
    init.add_argument("--value", metavar="COLUMN", help="the table's column to map")
    init.add_argument("--unit", help="of that column, such as 'mg/L as N'")
    init.add_argument("--crs", help="of the table's columns x and y")
    predict.add_argument(
        "points",
        type=Path,
        metavar="TABLE",
        help="with lat, lon and, unless you want long-term means, date",
    )
    predict.add_argument("--model", help="default: the study's first")
    predict.add_argument("--crs", help="of columns x and y, in place of lat and lon")
    predict.add_argument("--date-order", choices=("dmy", "mdy", "ymd"), help="if it is ambiguous")
    predict.add_argument("--output", type=Path, metavar="CSV", help="default: beside the table")
    predict.set_defaults(command=_predict)
    run.set_defaults(command=_run)
    demo.set_defaults(command=_demo, study=None)
    check.set_defaults(command=_check)
    init.set_defaults(command=_init)
    return parser


def _recipes() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def _demo(options: argparse.Namespace) -> None:
    if options.recipe:
        _run(options, options.recipe)
    elif options.snakemake:  # such as --dag, which should give one answer
        _run(options)
    else:
        _run(options, [REAL_RECIPE])  # by itself, so that its report is there to read at once
        _run(options, [recipe for recipe in _recipes() if recipe != REAL_RECIPE])


def _run(options: argparse.Namespace, recipes: Sequence[str] = ()) -> None:
    from tracescape.pipeline.launcher import launch

    launch(
        options.study,
        options.results,
        target=options.target,
        cores=options.cores,
        profile=options.profile,
        recipes=recipes,
        snakemake_arguments=options.snakemake,
        verbose=options.verbose,
    )


def _predict(options: argparse.Namespace) -> None:
    from tracescape.io.spreadsheet import write_csv
    from tracescape.pipeline.point_table import read_points
    from tracescape.pipeline.points import predict_points
    from tracescape.study.loading import load_study

    study, table = load_study(options.study), options.points.expanduser().resolve()
    output = options.output or table.with_name(f"{table.stem}.predicted.csv")
    if study.kind != "map":
        raise UserError("`predict` needs a study of maps.")
    if not table.is_file() or output.resolve() == table:
        raise UserError(f"{table} must be a file, and not the output.")
    if output.exists() and not _holds_predictions(output):
        raise UserError(f"{output} exists, and is no output of `predict`. Give another --output.")
    points = read_points(table, study, options.crs, options.date_order)
    options.target = "maps" if study.has_map else "models"
    _run(options)  # the models must be those of the study as it stands
    folder = options.results.expanduser() / study.name
    values = predict_points(points, study, folder, options.model or study.first_model)
    if options.crs:
        values = points.points[["lat", "lon"]].join(values)
    write_csv(points.beside(values), output)
    if points.is_long_term:
        print(f"{table.name} has no `date`, so the values are means over the study period.")
    print(f"Wrote {output}: {values.prediction.count():,} of {len(values):,} rows have a value.")


def _holds_predictions(table: Path) -> bool:
    with table.open(encoding="utf-8", errors="replace") as file:
        columns = next(csv.reader(file), [])
    return {"prediction", "lower", "upper", "applicable"} <= set(columns)


def _check(options: argparse.Namespace) -> None:
    from tracescape.cli.check import problems_in

    sys.unraisablehook = lambda _: None  # Arrow prints a traceback for some rows that we explain
    if problems := problems_in(options.study):
        raise UserError("\n".join([f"{options.study.name} has problems.", *problems]))
    print(f"{options.study.name}: no problem in the settings, the headers or the small files.")


def _init(options: argparse.Namespace) -> None:
    if options.table:
        _init_from_table(options)
    elif options.value or options.unit or options.crs:
        raise UserError("--value, --unit and --crs describe a table, so they need --from.")
    else:
        _init_from_recipe(options)


def _init_from_table(options: argparse.Namespace) -> None:
    from tracescape.cli.check import problems_in
    from tracescape.cli.first_study import write_first_study

    table, folder = options.table.expanduser(), options.folder.expanduser()
    study, to_confirm = write_first_study(table, folder, options.value, options.unit, options.crs)
    print(printable(f"Wrote {study}."))
    for heading, lines in (("Confirm in it:", to_confirm), ("Correct in it:", problems_in(study))):
        if lines:
            print(heading, *(printable(f"  {line}") for line in lines), sep="\n")
    print(printable(f"Run it with: tracescape run {study}"))


def _init_from_recipe(options: argparse.Namespace) -> None:
    from tracescape.demo.recipes import start_study

    study = start_study(options.recipe, options.folder)
    data = "synthetic files beside it to replace with your own"
    if options.recipe == REAL_RECIPE:
        data = "its data beside it"
    print(f"Wrote {study}, and {data}.\nRun it with: tracescape run {study}")
