"""Write a recipe's synthetic raw files."""

from pathlib import Path

from tracescape.demo.recipes import generate
from tracescape.job import run_rule


def main(recipe: str, folder: Path) -> None:
    generate(recipe, folder)


if __name__ == "__main__":
    run_rule(main)
