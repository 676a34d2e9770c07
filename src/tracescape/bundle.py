"""Where the workflow's own files lie."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package, and a checkout beside `src`.
BUNDLE = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
RECIPES = BUNDLE / "config" / "recipes"
REAL_RECIPE = "us-sulfate"  # its data lie in `resources`. Those of the others are generated.
TARGETS = (
    "observations",
    "predictors",
    "validation",
    "models",
    "maps",
    "trends",
    "loads",
    "report",
)
