# Folds that keep places apart, the area of applicability, and scenarios.


rule draw_folds:
    input:
        samples="{study}/work/samples.joblib",
        grid="{study}/work/grid.joblib",
        network=lambda w: f"{w.study}/work/network.joblib" if w.scheme == "basin" else [],
        measured=lambda w: f"{w.study}/work/observations.parquet" if w.scheme == "given" else [],
    output:
        drawn="{study}/work/folds/{scheme}.joblib",
    log:
        "{study}/work/logs/draw_folds/{scheme}.log",
    priority: 4
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    params:
        folds=setting("validation.folds"),
        seed=setting("seed"),
        fingerprint=fingerprint("draw_folds"),
    script:
        "../../scripts/draw_folds.py"


rule measure_dissimilarity:
    input:
        applicability="{study}/work/applicability.joblib",
        grid="{study}/work/grid.joblib",
        layers=layers,
        changed=changed_layers,
    output:
        block="{study}/work/dissimilarity/{scenario}/{cells}.joblib",
    log:
        "{study}/work/logs/measure_dissimilarity/{scenario}/{cells}.log",
    priority: 1
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    params:
        time=setting("time"),
        fingerprint=fingerprint("measure_dissimilarity"),
    script:
        "../../scripts/measure_dissimilarity.py"


rule change_predictors:
    input:
        raw=raw("scenarios.{scenario}"),
        layers=lambda w: [layer(w, name) for name in RUN.studies[w.study].layers],
        grid="{study}/work/grid.joblib",
        network=work(
            "network.joblib", when=lambda study: any(p.upstream for p in study.predictors.values())
        ),
    output:
        changed="{study}/work/layers/{scenario}/changed.joblib",
    log:
        "{study}/work/logs/change_predictors/{scenario}.log",
    wildcard_constraints:
        scenario=r"(?!base/)[\w\-]+",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        changes=setting("scenarios.{scenario}"),
        predictors=setting("predictors_with_roles"),
        time=setting("data_time"),
        imputation=setting("imputation"),
        fingerprint=fingerprint("change_predictors", "scenarios.{scenario}"),
    script:
        "../../scripts/change_predictors.py"


rule map_scenario:
    input:
        base=blocks,
        errors=work("errors/{model}.joblib"),
        blocks=lambda w: by_cells(w, f"blocks/{w.scenario}/{RUN.studies[w.study].first_model}"),
        dissimilarity=dissimilarity,
        grid="{study}/work/grid.joblib",
    output:
        netcdf="{study}/scenarios/{scenario}.nc",
        geotiff="{study}/scenarios/{scenario}.difference.tif",
    log:
        "{study}/work/logs/map_scenario/{scenario}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        time=setting("time"),
        target=setting("target"),
        fingerprint=fingerprint("map_scenario"),
    script:
        "../../scripts/map_scenario.py"


rule summarise_scenario:
    input:
        base=blocks,
        errors=work("errors/{model}.joblib"),
        blocks=lambda w: by_cells(w, f"blocks/{w.scenario}/{RUN.studies[w.study].first_model}"),
        dissimilarity=dissimilarity,
        layers=layers,
        changed=changed_layers,
        samples="{study}/work/samples.joblib",
        grid="{study}/work/grid.joblib",
        zones=work("zones.joblib", when=lambda study: study.regions),
        of_whole="{study}/whole_area.csv",
        of_regions="{study}/regions.csv",
    output:
        table="{study}/scenarios/{scenario}.regions.csv",
    log:
        "{study}/work/logs/summarise_scenario/{scenario}.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 100),
    params:
        settings=setting(lambda study: study.models[study.first_model]),
        target=setting("target"),
        time=setting("time"),
        seed=setting("seed"),
        fingerprint=fingerprint("summarise_scenario"),
    script:
        "../../scripts/summarise_scenario.py"
