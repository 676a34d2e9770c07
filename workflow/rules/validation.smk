# Out-of-fold predictions and their scores.


rule validate_model:
    input:
        samples=lambda w: f"{w.study}/work/{'all_' * (w.scheme == 'holdout')}samples.joblib",
    output:
        predictions="{study}/work/validation/{model}/{scheme}-{repeat}.parquet",
    log:
        "{study}/work/logs/validate_model/{model}/{scheme}-{repeat}.log",
    conda:
        "../../envs/models.yaml"
    threads: threads_to_fit
    resources:
        mem_mb=memory(1000, 150),
    params:
        settings=setting("models.{model}"),
        target=setting("target"),
        time=setting("time"),
        folds=setting("validation.folds"),
        holdout=lambda w: setting("validation.holdout")(w) if w.scheme == "holdout" else None,
        seed=setting("seed"),
        fingerprint=fingerprint("validate_model"),
    script:
        "../../scripts/validate_model.py"


rule score_models:
    input:
        parts=fold_predictions,
        samples="{study}/work/samples.joblib",
    output:
        predictions="{study}/validation/predictions.csv",
        metrics=report(
            "{study}/validation/metrics.csv", caption="../report/metrics.rst", category="{study}"
        ),
        residuals="{study}/validation/residuals_by_year.csv",
    log:
        "{study}/work/logs/score_models.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 20),
    params:
        target=setting("target"),
        fingerprint=fingerprint("score_models"),
    script:
        "../../scripts/score_models.py"
