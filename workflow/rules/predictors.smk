# Each predictor on the grid: resampled and imputed, derived, or accumulated upstream.


TRAINING_KEYS = ["group", "local", "at_stations"]


rule build_predictor_space:
    input:
        raw=raw("predictors"),
        grid="{study}/work/grid.joblib",
    output:
        space="{study}/work/predictor_space.joblib",
    log:
        "{study}/work/logs/build_predictor_space.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        predictors=setting("predictors"),
        time=setting("data_time"),
        fingerprint=fingerprint("build_predictor_space", "predictors"),
    script:
        "../../scripts/build_predictor_space.py"


rule resample_predictor:
    input:
        raw=raw("predictors.{name}"),
        grid="{study}/work/grid.joblib",
        space=work(
            "predictor_space.joblib",
            when=lambda study: study.imputation.space == "predictors",
        ),
    output:
        layer="{study}/work/layers/base/{name}.joblib",
        netcdf="{study}/predictors/{name}.nc",
    log:
        "{study}/work/logs/resample_predictor/{name}.log",
    wildcard_constraints:
        name=of_predictors(lambda predictor: not predictor.derive),
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        predictor=setting("predictors.{name}", without=[*TRAINING_KEYS, "upstream"]),
        time=setting("data_time"),
        imputation=setting("imputation"),
        fingerprint=fingerprint("resample_predictor", "predictors.{name}"),
    script:
        "../../scripts/resample_predictor.py"


rule derive_predictor:
    input:
        grid="{study}/work/grid.joblib",
        upstream_area=lambda w: (
            f"{w.study}/work/upstream_area.joblib"
            if RUN.section("predictors.{name}.derive", w) == "upstream_area"
            else []
        ),
    output:
        layer="{study}/work/layers/base/{name}.joblib",
        netcdf="{study}/predictors/{name}.nc",
    log:
        "{study}/work/logs/derive_predictor/{name}.log",
    wildcard_constraints:
        name=of_predictors(lambda predictor: predictor.derive),
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 2),
    params:
        what=setting("predictors.{name}.derive"),
        time=setting("data_time"),
        start=setting("time.start"),
        fingerprint=fingerprint("derive_predictor"),
    script:
        "../../scripts/derive_predictor.py"


rule accumulate_predictor:
    input:
        raw=raw("predictors.{name}"),
        grid="{study}/work/grid.joblib",
        network="{study}/work/network.joblib",
    output:
        layer="{study}/work/layers/base/{name}_upstream.joblib",
        netcdf="{study}/predictors/{name}_upstream.nc",
    log:
        "{study}/work/logs/accumulate_predictor/{name}.log",
    wildcard_constraints:
        name=of_predictors(lambda predictor: predictor.upstream),
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        predictor=setting("predictors.{name}", without=TRAINING_KEYS),
        time=setting("data_time"),
        imputation=setting("imputation"),
        fingerprint=fingerprint("accumulate_predictor", "predictors.{name}"),
    script:
        "../../scripts/accumulate_predictor.py"
