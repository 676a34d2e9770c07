# Where to sample next.


rule rank_next_stations:
    input:
        raw=raw("next_stations"),
        blocks=blocks,
        errors=work("errors/{model}.joblib"),
        summary=work("summaries/{model}.joblib"),
        samples="{study}/work/samples.joblib",
        stations="{study}/work/stations.parquet",
        applicability="{study}/work/applicability.joblib",
        grid="{study}/work/grid.joblib",
        layers=layers,
    output:
        table="{study}/next_stations.csv",
        rejected="{study}/next_stations.rejected.csv",
    log:
        "{study}/work/logs/rank_next_stations.log",
    conda:
        "../../envs/models.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        wanted=setting("next_stations"),
        settings=setting(lambda study: study.models[study.first_model]),
        target=setting("target"),
        limits=setting("summaries.limits"),
        fingerprint=fingerprint("rank_next_stations", "next_stations"),
    script:
        "../../scripts/rank_next_stations.py"
