# Errors of the load methods.


rule validate_loads:
    input:
        data="{study}/work/rivers/{river}.joblib",
    output:
        trials="{study}/work/validation/{model}/{river}.joblib",
    log:
        "{study}/work/logs/validate_loads/{model}/{river}.log",
    wildcard_constraints:
        study=LOAD_STUDIES,
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        method=setting("models.{model}"),
        year_start=setting("year_start"),
        seed=setting("seed"),
        settings=setting("validation"),
        fingerprint=fingerprint("validate_loads"),
    script:
        "../../scripts/validate_loads.py"


rule score_loads:
    input:
        parts=each_river("validation/{model}/{river}.joblib"),
    output:
        predictions="{study}/validation/predictions.csv",
        metrics="{study}/validation/metrics.csv",
        ensemble_size="{study}/validation/ensemble_size.csv",
    log:
        "{study}/work/logs/score_loads.log",
    wildcard_constraints:
        study=LOAD_STUDIES,
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, 10),
    params:
        fingerprint=fingerprint("score_loads"),
    script:
        "../../scripts/score_loads.py"
