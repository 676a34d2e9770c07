# Maps, predicted in blocks, and their summaries.


checkpoint predict_block:
    input:
        fitted=made("fit_model", "fitted"),
        grid=made("build_grid", "grid"),
        layers=layers,
    output:
        block="{study}/work/blocks/{scenario}/{model}/{cells}.joblib",
    params:
        time=setting("time"),
        fingerprint=fingerprint("predict_block"),
    log:
        "{study}/work/logs/predict_block/{scenario}/{model}/{cells}.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    script:
        "../../scripts/predict_block.py"


rule assemble_map:
    input:
        blocks=blocks,
        grid=made("build_grid", "grid"),
    output:
        netcdf="{study}/maps/{model}.nc",
    params:
        time=setting("time"),
        target=setting("target"),
        fingerprint=fingerprint("assemble_map"),
    log:
        "{study}/work/logs/assemble_map/{model}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
    script:
        "../../scripts/assemble_map.py"


# A study says which summaries it has, so each gets a rule of its own.
for name, study in RUN.studies.items():

    checkpoint:
        name:
            rule_for("summarise_map", name)
        wildcard_constraints:
            study=re.escape(name),
        input:
            blocks=blocks,
            grid=made("build_grid", "grid"),
        output:
            summary="{study}/work/summaries/{model}.joblib",
            profile="{study}/maps/{model}.latitude.csv",
            **{kind: f"{{study}}/maps/{{model}}.{kind}.tif" for kind in summary_maps(study)},
        params:
            time=setting("time"),
            target=setting("target"),
            spans=setting("change_spans"),
            fingerprint=fingerprint("summarise_map"),
        log:
            "{study}/work/logs/summarise_map/{model}.log",
        conda:
            "../../envs/geo.yaml"
        threads: 1
        resources:
            mem_mb=memory(1000, 1),
        script:
            "../../scripts/summarise_map.py"


checkpoint summarise_regions:
    input:
        summary=made("summarise_map", "summary"),
        grid=made("build_grid", "grid"),
        zones=made("outline_regions", "zones", when=lambda study: study.regions),
    output:
        table="{study}/regions.csv",
        ranking="{study}/hotspots.csv",
    params:
        dated=setting(lambda study: study.time is not None),
        fingerprint=fingerprint("summarise_regions"),
    log:
        "{study}/work/logs/summarise_regions.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 3),
    script:
        "../../scripts/summarise_regions.py"
