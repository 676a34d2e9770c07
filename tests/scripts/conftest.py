"""Each script runs once for a study, when a test or a later script first asks for its files."""

from functools import cached_property as once

import pytest
from small_studies import UNIT, map_study

from tracescape.pipeline.results import summary_maps


def csv(*names, folder=""):
    return {name: f"{folder}{name}.csv" for name in names}


class MapChain:
    """A property runs the script of its name, and gives the paths of its outputs."""

    def __init__(self, jobs):
        self.run, self.study, self.folder = jobs.run, jobs.study, jobs.folder
        self.raw = jobs.folder.parent
        built = self.run(
            "build_grid",
            {"grid": "work/grid.joblib", "choice": "work/grid.txt"},
            settings=self.study.grid,
        )
        jobs.known["grid"] = self.grid = built.grid

    def layer(self, script, name, writes=None, **given):
        files = {"layer": f"work/layers/base/{name}.joblib", "netcdf": f"predictors/{name}.nc"}
        return self.run(script, files | (writes or {}), name=name, **given)

    @once
    def build_network(self):
        files = {"network": "work/network.joblib", "upstream_area": "work/upstream_area.joblib"}
        return self.run("build_network", files, flow=self.study.flow)

    @once
    def outline_regions(self):
        files = {"zones": "work/zones.joblib"}
        return self.run("outline_regions", files, settings=self.study.regions)

    @once
    def read_source(self):
        given = {"source": self.study.observations[0], "threshold": self.study.target.threshold}
        given["weighted_by_date"] = False
        return self.run(
            "read_source", {"reading": "work/reading.joblib"}, station_columns=[], **given
        )

    @once
    def merge_observations(self):
        files = csv("observations", "rejected", "flagged") | {"tally": "work/tally.json"}
        files |= {"measured": "work/observations.parquet", "stations": "work/stations.parquet"}
        given = {"readings": [self.read_source.reading], "sources": self.study.observations}
        given["by"] = []
        return self.run(
            "merge_observations", files, upstream_area=self.build_network.upstream_area, **given
        )

    @once
    def layers(self):
        farming = self.layer(
            "resample_predictor", "farming", predictor=self.study.predictors["farming"]
        )
        return [farming.layer, self.layer("derive_predictor", "year", what="year").layer]

    @once
    def match_predictors(self):
        merged = self.merge_observations
        files = {name: f"work/{name}" for name in ("samples", "all_samples", "plan")}
        return self.run(
            "match_predictors",
            files,
            measured=merged.measured,
            stations=merged.stations,
            layers=self.layers,
        )

    @property
    def samples(self):
        return self.match_predictors.samples

    @once
    def check_inputs(self):
        files = {"table": "stations.csv", "predictors": "predictors.csv"}
        given = {"stations": self.merge_observations.stations, "layers": self.layers}
        return self.run("check_inputs", files, samples=self.samples, ground={}, **given)

    @once
    def fit_model(self):
        return self.run(
            "fit_model",
            {"fitted": "work/rf.joblib", "details": "work/rf.json"},
            samples=self.samples,
        )

    @once
    def describe_model(self):
        return self.run(
            "describe_model", {"details": "models/rf.json"}, years=[], pooled=self.fit_model.details
        )

    @once
    def measure_errors(self):
        return self.run(
            "measure_errors",
            {"errors": "work/errors.joblib"},
            samples=self.samples,
            layers=self.layers,
        )

    @once
    def explain_model(self):
        files = {"importance": "importance.csv", "curves": "response_curves.csv"}
        files["applicability"] = "work/applicability.joblib"
        given = {"fitted": self.fit_model.fitted, "details": self.describe_model.details}
        given |= {"errors": self.measure_errors.errors, "wanted": self.study.importance}
        return self.run("explain_model", files, samples=self.samples, groups={}, **given)

    def predict(self, name, changed=None):
        given = {"pooled": self.fit_model.fitted, "layers": self.layers, "changed": changed}
        return self.run(
            "predict_block", {"block": f"work/{name}.block"}, cells="0-48", years=[], **given
        )

    @once
    def predict_block(self):
        return self.predict("base")

    @once
    def measure_dissimilarity(self):
        given = {"applicability": self.explain_model.applicability, "layers": self.layers}
        return self.run("measure_dissimilarity", {"block": "work/unlike"}, cells="0-48", **given)

    @once
    def mapped(self):
        return {
            "blocks": [self.predict_block.block],
            "errors": self.measure_errors.errors,
            "dissimilarity": [self.measure_dissimilarity.block],
        }

    @once
    def assemble_map(self):
        return self.run("assemble_map", {"netcdf": "maps/rf.nc"}, study="study", **self.mapped)

    @once
    def summarise_map(self):
        files = {key: f"maps/rf{ending}" for key, ending in summary_maps(self.study).items()}
        files |= {"summary": "work/summaries/rf.joblib", "profile": "maps/rf.latitude.csv"}
        return self.run(
            "summarise_map", files, spans=self.study.change_spans, seasons={}, **self.mapped
        )

    @once
    def summarise_regions(self):
        given = {"summary": self.summarise_map.summary, "zones": self.outline_regions.zones}
        given |= {"blocks": self.mapped["blocks"], "errors": self.mapped["errors"]}
        merged = self.merge_observations
        given |= {"stations": merged.stations, "observations": merged.measured}
        files = {"table": "regions.csv", "whole": "whole_area.csv", "ranking": "hotspots.csv"}
        files["by_season"] = "regional_seasons.csv"
        return self.run("summarise_regions", files, seasons={}, **given)

    @once
    def map_trends(self):
        given = {"blocks": self.mapped["blocks"], "errors": self.measure_errors.errors}
        given |= {"samples": self.samples, "zones": self.outline_regions.zones}
        files = {"map0": "trends/rf.nc", "table": "regional_trends.csv"}
        files["stations"] = "station_trends.csv"
        return self.run(
            "map_trends", files, trend=self.study.trend, spans=self.study.trend_spans, **given
        )

    def validate(self, scheme, **given):
        files = {"predictions": f"work/{scheme}.parquet"}
        given = {"intervals": True} | given
        return self.run(
            "validate_model", files, scheme=scheme, repeat=1, folds=4, samples=self.samples, **given
        )

    @once
    def validate_model(self):
        return self.validate("station")

    @once
    def score_models(self):
        files = csv(
            "predictions", "metrics", "breakdown", "distances", "trend_skill", folder="validation/"
        )
        files["baseline"] = "validation/baseline.csv"
        files["residuals"] = "validation/residuals_by_year.csv"
        given = {"parts": [self.validate_model.predictions], "products": [], "by": []}
        given |= {"stations": self.merge_observations.stations, "samples": self.samples}
        return self.run("score_models", files, step="year", **given)


@pytest.fixture(scope="session")
def values(tmp_path_factory):
    return MapChain(map_study(tmp_path_factory.mktemp("values")))


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    target = {"name": "nitrate", "unit": UNIT, "threshold": 7.5}
    return MapChain(map_study(tmp_path_factory.mktemp("classes"), target=target))
