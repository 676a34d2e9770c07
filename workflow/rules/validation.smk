# Out-of-fold predictions and their scores.


checkpoint validate_model:
    input:
        samples=lambda w: output_of("match_predictors", "all_samples" if w.scheme == "holdout" else "samples", study=w.study),
    output:
        predictions="{study}/work/validation/{model}/{scheme}-{repeat}.parquet",
    params:
        settings=setting("models.{model}"),
        target=setting("target"),
        time=setting("time"),
        folds=setting("validation.folds"),
        holdout=lambda w: setting("validation.holdout")(w) if w.scheme == "holdout" else None,
        seed=setting("seed"),
        fingerprint=fingerprint("validate_model"),
    log:
        "{study}/work/logs/validate_model/{model}/{scheme}-{repeat}.log",
    conda:
        "../../envs/models.yaml"
    threads: threads_to_fit
    resources:
        mem_mb=memory(1000, 150),
    script:
        "../../scripts/validate_model.py"


checkpoint score_models:
    input:
        parts=lambda w: [output_of("validate_model", "predictions", study=w.study, model=model, scheme=scheme, repeat=repeat) for model in RUN.studies[w.study].models for scheme, repeat in RUN.studies[w.study].validation.draws()],
        samples=made("match_predictors", "samples"),
    output:
        predictions="{study}/validation/predictions.csv",
        metrics=report("{study}/validation/metrics.csv", caption="../report/metrics.rst", category="{study}"),
        residuals="{study}/validation/residuals_by_year.csv",
    params:
        target=setting("target"),
        fingerprint=fingerprint("score_models"),
    log:
        "{study}/work/logs/score_models.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 20),
    script:
        "../../scripts/score_models.py"
