# Trend maps of each study's first model.


checkpoint resample_stations:
    input:
        fitted=made("fit_model", "fitted"),
        samples=made("match_predictors", "samples"),
        grid=made("build_grid", "grid"),
        layers=layers,
    output:
        halves="{study}/work/halves/{model}.joblib",
    params:
        time=setting("time"),
        seed=setting("seed"),
        fingerprint=fingerprint("resample_stations"),
    log:
        "{study}/work/logs/resample_stations/{model}.log",
    conda:
        "../../envs/models.yaml"
    threads: threads_to_fit
    resources:
        mem_mb=memory(1500, 1),
    script:
        "../../scripts/resample_stations.py"


# A study says which spans it tests, so each gets a rule of its own.
for name, study in RUN.studies.items():

    checkpoint:
        name:
            rule_for("map_trends", name)
        wildcard_constraints:
            study=re.escape(name),
        input:
            blocks=blocks,
            halves=made("resample_stations", "halves"),
            grid=made("build_grid", "grid"),
            zones=made("outline_regions", "zones", when=lambda study: study.regions),
        output:
            table="{study}/regional_trends.csv",
            **{f"map{i}": f"{{study}}/{file}" for i, file in enumerate(trend_maps(study))},
        params:
            time=setting("time"),
            trend=setting("trend", without=["change"]),
            spans=setting("trend_spans"),
            unit=setting("target.unit"),
            fingerprint=fingerprint("map_trends"),
        log:
            "{study}/work/logs/map_trends.log",
        conda:
            "../../envs/geo.yaml"
        threads: 1
        resources:
            mem_mb=memory(1500),
        script:
            "../../scripts/map_trends.py"
