# From raw monitoring files to one value a station and period.


checkpoint read_source:
    input:
        raw=raw("observations.{number}"),
    output:
        reading="{study}/work/sources/{number}.joblib",
    params:
        source=setting("observations.{number}", without=["aggregate", "min_samples", "min_coverage"]),
        unit=setting("target.unit"),
        time=setting("data_time"),
        station_columns=setting(lambda study: sorted(set(study.at_stations.values()))),
        fingerprint=fingerprint("read_source", "observations.{number}"),
    log:
        "{study}/work/logs/read_source/{number}.log",
    conda:
        "../../envs/tables.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500, 10),
    script:
        "../../scripts/read_source.py"


checkpoint merge_observations:
    input:
        readings=lambda w: [output_of("read_source", "reading", study=w.study, number=number) for number in range(len(RUN.studies[w.study].observations))],
        grid=made("build_grid", "grid"),
        upstream_area=made("build_network", "upstream_area", when=lambda study: study.flow),
    output:
        observations="{study}/observations.csv",
        rejected="{study}/rejected.csv",
        measured="{study}/work/observations.parquet",
        stations="{study}/work/stations.parquet",
        tally="{study}/work/tally.json",
    params:
        sources=setting("observations"),
        time=setting("data_time"),
        fingerprint=fingerprint("merge_observations"),
    log:
        "{study}/work/logs/merge_observations.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 4),
    script:
        "../../scripts/merge_observations.py"
