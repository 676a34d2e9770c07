# Stations and regions for a GIS.


rule write_places:
    input:
        raw=raw("regions"),
        grid=work("grid.joblib"),
        stations=work("stations.parquet"),
        observations=work("observations.parquet"),
        zones=work("zones.joblib", when=lambda study: study.regions),
        summary=work("summaries/{model}.joblib", when=lambda study: study.regions),
    output:
        places="{study}/places.gpkg",
    log:
        "{study}/work/logs/write_places.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 5),
    params:
        regions=setting("regions"),
        fingerprint=fingerprint("write_places", "regions"),
    script:
        "../../scripts/write_places.py"
