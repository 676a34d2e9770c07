# Out-of-fold predictions and their scores, and checks of the inputs.


rule check_inputs:
    input:
        raw=raw("ground"),
        samples="{study}/work/all_samples.joblib",
        stations="{study}/work/stations.parquet",
        grid="{study}/work/grid.joblib",
        layers=layers,
    output:
        table="{study}/stations.csv",
        predictors="{study}/predictors.csv",
    log:
        "{study}/work/logs/check_inputs.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    params:
        at_stations=setting("at_stations"),
        ground=setting("ground"),
        time=setting("data_time"),
        fingerprint=fingerprint("check_inputs", "ground"),
    script:
        "../../scripts/check_inputs.py"


rule read_outside:
    input:
        raw=raw("outside"),
        grid="{study}/work/grid.joblib",
        upstream_area=work("upstream_area.joblib", when=lambda study: study.flow),
        layers=layers,
        weights=weights,
        measured=work("observations.parquet", when=lambda study: study.column_predictors),
    output:
        outside="{study}/work/outside.joblib",
        rejected="{study}/validation/outside_rejected.csv",
    log:
        "{study}/work/logs/read_outside.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    params:
        holdout=setting("validation.holdout"),
        unit=setting("target.unit"),
        time=setting("data_time"),
        at_stations=setting("at_stations"),
        columns=setting("column_predictors"),
        fingerprint=fingerprint("read_outside", "outside"),
    script:
        "../../scripts/read_outside.py"


rule resample_product:
    input:
        raw=raw("validation.products.{name}"),
        grid="{study}/work/grid.joblib",
    output:
        layer="{study}/work/products/{name}.joblib",
    log:
        "{study}/work/logs/resample_product/{name}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        product=setting("validation.products.{name}"),
        unit=setting("target.unit"),
        time=setting("data_time"),
        fingerprint=fingerprint("resample_product", "validation.products.{name}"),
    script:
        "../../scripts/resample_product.py"


rule validate_model:
    input:
        unpack(fold_inputs),
    output:
        predictions="{study}/work/validation/{model}/{scheme}-{repeat}.parquet",
    log:
        "{study}/work/logs/validate_model/{model}/{scheme}-{repeat}.log",
    priority: lambda w: 4 if RUN.studies[w.study].validation.checks_intervals(w.scheme) else 2
    conda:
        "../../envs/models.yaml"
    threads: threads_to_fit
    resources:
        mem_mb=memory(1000, 100),
    params:
        settings=setting("models.{model}"),
        target=setting("target"),
        time=setting("time"),
        folds=setting("validation.folds"),
        holdout=lambda w: setting("validation.holdout")(w) if w.scheme == "holdout" else None,
        limits=setting("summaries.limits"),
        intervals=lambda w: RUN.studies[w.study].validation.checks_intervals(w.scheme),
        seed=setting("seed"),
        fingerprint=fingerprint("validate_model"),
    script:
        "../../scripts/validate_model.py"


rule score_models:
    input:
        parts=fold_predictions,
        products=products,
        samples="{study}/work/samples.joblib",
        stations="{study}/work/stations.parquet",
        grid="{study}/work/grid.joblib",
        zones=work("zones.joblib", when=lambda study: study.regions),
    output:
        predictions="{study}/validation/predictions.csv",
        metrics=report(
            "{study}/validation/metrics.csv", caption="../report/metrics.rst", category="{study}"
        ),
        baseline="{study}/validation/baseline.csv",
        breakdown="{study}/validation/breakdown.csv",
        residuals="{study}/validation/residuals_by_year.csv",
        distances="{study}/validation/distances.csv",
        trend_skill="{study}/validation/trend_skill.csv",
    log:
        "{study}/work/logs/score_models.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 20),
    params:
        target=setting("target"),
        by=setting("validation.by"),
        step=setting("step"),
        limits=setting("summaries.limits"),
        fingerprint=fingerprint("score_models"),
    script:
        "../../scripts/score_models.py"
