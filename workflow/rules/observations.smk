# From raw monitoring files to one value a station and period.


rule read_source:
    input:
        raw=raw("observations.{number}"),
    output:
        reading="{study}/work/sources/{number}.joblib",
    log:
        "{study}/work/logs/read_source/{number}.log",
    conda:
        "../../envs/tables.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500, 10),
    params:
        source=setting(
            "observations.{number}",
            without=["network", "aggregate", "min_samples", "min_coverage"],
        ),
        unit=setting("target.unit"),
        threshold=setting("target.threshold"),
        time=setting("data_time"),
        station_columns=setting("station_columns"),
        carried=setting("carried_columns"),
        weighted_by_date=setting("weighted_by_date"),
        fingerprint=fingerprint("read_source", "observations.{number}"),
    script:
        "../../scripts/read_source.py"


rule merge_observations:
    input:
        raw=raw("sample_weights"),
        readings=readings,
        grid="{study}/work/grid.joblib",
        upstream_area=work("upstream_area.joblib", when=lambda study: study.flow),
    output:
        flagged="{study}/flagged.csv",
        observations="{study}/observations.csv",
        rejected="{study}/rejected.csv",
        measured="{study}/work/observations.parquet",
        stations="{study}/work/stations.parquet",
        tally="{study}/work/tally.json",
    log:
        "{study}/work/logs/merge_observations.log",
    wildcard_constraints:
        study=MAP_STUDIES,
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 4),
    params:
        sources=setting("observations"),
        unit=setting("target.unit"),
        signed=setting("target.signed"),
        time=setting("data_time"),
        carried=setting("carried_columns"),
        by=setting("validation.by"),
        merging=setting("merge"),
        screening=setting("screening"),
        weights=setting("sample_weights"),
        fingerprint=fingerprint("merge_observations", "sample_weights"),
    script:
        "../../scripts/merge_observations.py"
