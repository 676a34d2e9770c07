# The training table, each model fitted to all of it, and what drives the first.


checkpoint match_predictors:
    input:
        measured=made("merge_observations", "measured"),
        stations=made("merge_observations", "stations"),
        layers=layers,
    output:
        samples="{study}/work/samples.joblib",
        all_samples="{study}/work/all_samples.joblib",
    params:
        at_stations=setting("at_stations"),
        time=setting("time"),
        fingerprint=fingerprint("match_predictors"),
    log:
        "{study}/work/logs/match_predictors.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    script:
        "../../scripts/match_predictors.py"


checkpoint fit_model:
    input:
        samples=made("match_predictors", "samples"),
    output:
        fitted="{study}/work/models/{model}.joblib",
        details="{study}/work/models/{model}.json",
    params:
        settings=setting("models.{model}"),
        target=setting("target"),
        seed=setting("seed"),
        fingerprint=fingerprint("fit_model"),
    log:
        "{study}/work/logs/fit_model/{model}.log",
    conda:
        "../../envs/models.yaml"
    threads: threads_to_fit
    resources:
        mem_mb=memory(1000, 150),
    script:
        "../../scripts/fit_model.py"


checkpoint explain_model:
    input:
        fitted=made("fit_model", "fitted"),
        samples=made("match_predictors", "samples"),
    output:
        importance="{study}/importance.csv",
        curves="{study}/response_curves.csv",
    params:
        settings=setting("importance"),
        groups=setting("groups"),
        seed=setting("seed"),
        fingerprint=fingerprint("explain_model"),
    log:
        "{study}/work/logs/explain_model.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    script:
        "../../scripts/explain_model.py"
