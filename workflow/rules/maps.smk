# Maps, predicted in blocks, and their summaries.


rule predict_block:
    input:
        fitted="{study}/work/models/{model}.joblib",
        grid="{study}/work/grid.joblib",
        layers=layers,
    output:
        block="{study}/work/blocks/{scenario}/{model}/{cells}.joblib",
    log:
        "{study}/work/logs/predict_block/{scenario}/{model}/{cells}.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    params:
        time=setting("time"),
        fingerprint=fingerprint("predict_block"),
    script:
        "../../scripts/predict_block.py"


# The digest of the year's own rows decides whether it runs again, not the table of all years.
rule map_year:
    input:
        samples=ancient("{study}/work/samples.joblib"),
        fallback=fallback,
        grid="{study}/work/grid.joblib",
        layers=layers,
    output:
        block="{study}/work/years/{scenario}/{model}/{year}.joblib",
        details="{study}/work/years/{scenario}/{model}/{year}.json",
    log:
        "{study}/work/logs/map_year/{scenario}/{model}/{year}.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    params:
        rows=lambda w: plan_of(w.study).years[w.year]["digest"],
        settings=setting("models.{model}"),
        target=setting("target"),
        time=setting("time"),
        seed=setting("seed"),
        fingerprint=fingerprint("map_year"),
    script:
        "../../scripts/map_year.py"


rule assemble_map:
    input:
        blocks=blocks,
        grid="{study}/work/grid.joblib",
    output:
        netcdf="{study}/maps/{model}.nc",
    log:
        "{study}/work/logs/assemble_map/{model}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        time=setting("time"),
        target=setting("target"),
        fingerprint=fingerprint("assemble_map"),
    script:
        "../../scripts/assemble_map.py"


# A study says which summaries it has, so each gets a rule of its own.
for name, study in RUN.of_kind("map").items():

    rule:
        name:
            f"summarise_map_{name}"
        input:
            blocks=blocks,
            grid="{study}/work/grid.joblib",
            weights=weights,
        output:
            **{
                key: f"{{study}}/maps/{{model}}{ending}"
                for key, ending in summary_maps(study).items()
            },
            summary="{study}/work/summaries/{model}.joblib",
            profile="{study}/maps/{model}.latitude.csv",
        log:
            "{study}/work/logs/summarise_map/{model}.log",
        wildcard_constraints:
            study=re.escape(name),
        conda:
            "../../envs/geo.yaml"
        threads: 1
        resources:
            mem_mb=memory(1000, 1),
        params:
            time=setting("time"),
            target=setting("target"),
            spans=setting("change_spans"),
            seasons=setting("seasons"),
            ratio=setting("ratio"),
            fingerprint=fingerprint("summarise_map"),
        script:
            "../../scripts/summarise_map.py"


rule summarise_regions:
    input:
        summary=work("summaries/{model}.joblib"),
        grid="{study}/work/grid.joblib",
        zones=work("zones.joblib", when=lambda study: study.regions),
    output:
        table="{study}/regions.csv",
        ranking="{study}/hotspots.csv",
    log:
        "{study}/work/logs/summarise_regions.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 3),
    params:
        dated=setting(lambda study: study.time is not None),
        fingerprint=fingerprint("summarise_regions"),
    script:
        "../../scripts/summarise_regions.py"
