# The cells to map, the rivers between them, and the regions over them.


rule build_grid:
    input:
        raw=raw("grid", "river_mask"),
    output:
        grid="{study}/work/grid.joblib",
    log:
        "{study}/work/logs/build_grid.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        settings=setting("grid"),
        flow=setting("river_mask"),
        fingerprint=fingerprint("build_grid", "grid", "river_mask"),
    script:
        "../../scripts/build_grid.py"


rule build_network:
    input:
        raw=raw("flow"),
        grid="{study}/work/grid.joblib",
    output:
        network="{study}/work/network.joblib",
        upstream_area="{study}/work/upstream_area.joblib",
    log:
        "{study}/work/logs/build_network.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000, 50),
    params:
        flow=setting("flow"),
        fingerprint=fingerprint("build_network", "flow"),
    script:
        "../../scripts/build_network.py"


rule outline_regions:
    input:
        raw=raw("regions"),
        grid="{study}/work/grid.joblib",
    output:
        zones="{study}/work/zones.joblib",
    log:
        "{study}/work/logs/outline_regions.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 5),
    params:
        settings=setting("regions"),
        fingerprint=fingerprint("outline_regions", "regions"),
    script:
        "../../scripts/outline_regions.py"
