"""Running the workflow as users do."""

import subprocess
import sys
from pathlib import Path

import yaml


def tracescape(*arguments, succeeds=True, cwd=None):
    command = [Path(sys.executable).with_name("tracescape"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)
    assert (done.returncode == 0) == succeeds, (done.stdout + done.stderr)[-3000:]
    return done


def write_study(folder, **sections):
    (folder / "study.yaml").write_text(
        yaml.safe_dump({"name": "small", **sections}, sort_keys=False)
    )
    return folder / "study.yaml"


def run(study, results, *more, cores=1):
    """The jobs that ran, by the names of their logs."""

    def logs():
        return {log: log.stat().st_mtime_ns for log in results.glob("*/work/logs/**/*.log")}

    before = logs()
    tracescape("run", study, "--results", results, "--cores", cores, *more)
    return {
        str(log.with_suffix("")).split("/logs/")[1]
        for log, at in logs().items()
        if before.get(log) != at
    }


def published(folder):
    """The bytes of every result."""
    files = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {str(file): (folder / file).read_bytes() for file in files if file.parts[0] != "work"}


def demo(results, recipe):
    tracescape("demo", "--results", results, "--cores", 1, "--recipe", recipe)
    return results / recipe
