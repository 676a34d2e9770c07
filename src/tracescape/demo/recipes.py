"""Each recipe's data, which are synthetic but for one."""

import shutil
from collections.abc import Callable
from pathlib import Path

from tracescape.bundle import BUNDLE, REAL_RECIPE, RECIPES
from tracescape.core.errors import UserError
from tracescape.demo import air_nitrate, groundwater, isoscape, river_loads, stream_nitrogen

GENERATORS: dict[str, Callable[[Path], None]] = {
    "stream-nitrogen": stream_nitrogen.generate,
    "isoscape": isoscape.generate,
    "air-nitrate": air_nitrate.generate,
    "groundwater": groundwater.generate,
    "river-loads": river_loads.generate,
}


def generate(recipe: str, folder: Path) -> None:
    """Write the files that the recipe names, as if it lay in this folder."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    GENERATORS[recipe](folder / "data")


def start_study(recipe: str, folder: Path) -> Path:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file, so give the name of a folder for the new study.")
    study = folder / "study.yaml"
    further = {folder / file.name: file for file in RECIPES.glob(f"{recipe}/*.yaml")}
    for path in (study, folder / "data", *further):
        if path.exists():
            raise UserError(f"{path} exists already. Choose another folder.")
    settings = (RECIPES / f"{recipe}.yaml").read_text(encoding="utf-8")
    if recipe == REAL_RECIPE:
        (folder / "data").mkdir(parents=True)
        for file in (BUNDLE / "resources" / recipe).iterdir():
            shutil.copyfile(file, folder / "data" / file.name)  # without a read-only install's mode
        settings = settings.replace(f"../../resources/{recipe}/", "data/")
    else:
        generate(recipe, folder)
    study.write_text(settings, encoding="utf-8")
    for path, file in further.items():
        shutil.copyfile(file, path)
    return study
