# Maps, predicted in blocks.


rule predict_block:
    input:
        years=lambda w: year_files(w, w.model, "fitted"),
        pooled=lambda w: pooled_file(w, "joblib"),
        changed=changed_layers,
        grid="{study}/work/grid.joblib",
        layers=layers,
    output:
        block="{study}/work/blocks/{scenario}/{model}/{cells}.joblib",
    log:
        "{study}/work/logs/predict_block/{scenario}/{model}/{cells}.log",
    priority: 1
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
        fitted="{study}/work/years/{scenario}/{model}/{year}.fitted",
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
        rows=lambda w: plan_of(w.study).years[w.year].digest,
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
        errors=work("errors/{model}.joblib"),
        dissimilarity=dissimilarity,
        grid="{study}/work/grid.joblib",
    output:
        netcdf="{study}/maps/{model}.nc",
    log:
        "{study}/work/logs/assemble_map/{model}.log",
    priority: 1
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        time=setting("time"),
        target=setting("target"),
        limits=setting("summaries.limits"),
        fingerprint=fingerprint("assemble_map"),
    script:
        "../../scripts/assemble_map.py"


rule draw_block:
    input:
        blocks=blocks_of_cells,
        errors=work("errors/{model}.joblib"),
        grid="{study}/work/grid.joblib",
    output:
        drawn="{study}/work/draws/{model}/{cells}.joblib",
    log:
        "{study}/work/logs/draw_block/{model}/{cells}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        draws=setting("summaries.draws"),
        seed=setting("seed"),
        fingerprint=fingerprint("draw_block"),
    script:
        "../../scripts/draw_block.py"


rule draw_maps:
    input:
        drawn=lambda w: by_cells(w, f"draws/{w.model}"),
        grid="{study}/work/grid.joblib",
    output:
        netcdf="{study}/maps/{model}.draws.nc",
    log:
        "{study}/work/logs/draw_maps/{model}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
    params:
        time=setting("time"),
        target=setting("target"),
        fingerprint=fingerprint("draw_maps"),
    script:
        "../../scripts/draw_maps.py"
