# Each predictor on the grid: resampled and imputed, derived, or accumulated upstream.


TRAINING_KEYS = ["group", "local", "at_stations"]


checkpoint build_predictor_space:
    input:
        raw=raw("predictors"),
        grid=made("build_grid", "grid"),
    output:
        space="{study}/work/predictor_space.joblib",
    params:
        predictors=setting("predictors"),
        time=setting("data_time"),
        fingerprint=fingerprint("build_predictor_space", "predictors"),
    log:
        "{study}/work/logs/build_predictor_space.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    script:
        "../../scripts/build_predictor_space.py"


checkpoint resample_predictor:
    wildcard_constraints:
        name=of_predictors(lambda predictor: not predictor.derive),
    input:
        raw=raw("predictors.{name}"),
        grid=made("build_grid", "grid"),
        space=made("build_predictor_space", "space", when=lambda study: study.imputation.space == "predictors"),
    output:
        layer="{study}/work/layers/base/{name}.joblib",
        netcdf="{study}/predictors/{name}.nc",
    params:
        predictor=setting("predictors.{name}", without=[*TRAINING_KEYS, "upstream"]),
        time=setting("data_time"),
        imputation=setting("imputation"),
        fingerprint=fingerprint("resample_predictor", "predictors.{name}"),
    log:
        "{study}/work/logs/resample_predictor/{name}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    script:
        "../../scripts/resample_predictor.py"


checkpoint derive_predictor:
    wildcard_constraints:
        name=of_predictors(lambda predictor: predictor.derive),
    input:
        grid=made("build_grid", "grid"),
        upstream_area=lambda w: output_of("build_network", "upstream_area", study=w.study) if RUN.section("predictors.{name}.derive", w) == "upstream_area" else [],
    output:
        layer="{study}/work/layers/base/{name}.joblib",
        netcdf="{study}/predictors/{name}.nc",
    params:
        what=setting("predictors.{name}.derive"),
        time=setting("data_time"),
        start=setting("time.start"),
        fingerprint=fingerprint("derive_predictor"),
    log:
        "{study}/work/logs/derive_predictor/{name}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 2),
    script:
        "../../scripts/derive_predictor.py"


checkpoint accumulate_predictor:
    wildcard_constraints:
        name=of_predictors(lambda predictor: predictor.upstream),
    input:
        raw=raw("predictors.{name}"),
        grid=made("build_grid", "grid"),
        network=made("build_network", "network"),
    output:
        layer="{study}/work/layers/base/{name}_upstream.joblib",
        netcdf="{study}/predictors/{name}_upstream.nc",
    params:
        predictor=setting("predictors.{name}", without=TRAINING_KEYS),
        time=setting("data_time"),
        imputation=setting("imputation"),
        fingerprint=fingerprint("accumulate_predictor", "predictors.{name}"),
    log:
        "{study}/work/logs/accumulate_predictor/{name}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    script:
        "../../scripts/accumulate_predictor.py"
