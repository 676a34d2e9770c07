# Studies of origin, and the isoscapes that they take from studies of maps.


rule average_isoscape:
    input:
        blocks=blocks,
        errors=work("errors/{model}.joblib"),
        grid="{study}/work/grid.joblib",
        weights=weights,
    output:
        mean="{study}/work/isoscapes/{model}/{months}.mean.tif",
        sd="{study}/work/isoscapes/{model}/{months}.sd.tif",
    log:
        "{study}/work/logs/average_isoscape/{model}/{months}.log",
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, 1),
    params:
        fingerprint=fingerprint("average_isoscape"),
    script:
        "../../scripts/average_isoscape.py"


rule calibrate_origin:
    input:
        raw=raw("isoscapes", "known", "unknown", "mask", "prior"),
        means=lambda w: [f"{stem}.mean.tif" for stem in RUN.isoscape_stems[w.study]],
        sds=lambda w: [f"{stem}.sd.tif" for stem in RUN.isoscape_stems[w.study]],
    output:
        calibration="{study}/origin/calibration.csv",
        fits="{study}/origin/known.csv",
        validation="{study}/origin/validation.csv",
        rejected="{study}/rejected.csv",
        tally="{study}/work/tally.json",
        grid="{study}/work/grid.joblib",
        calibrated="{study}/work/calibrated.joblib",
    log:
        "{study}/work/logs/calibrate_origin.log",
    wildcard_constraints:
        study=ORIGIN_STUDIES,
    conda:
        "../../envs/geo.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        settings=setting("", without=["name", "kind", "title", "regions"]),
        seed=setting("seed"),
        fingerprint=fingerprint(
            "calibrate_origin", "isoscapes", "known", "unknown", "mask", "prior"
        ),
    script:
        "../../scripts/calibrate_origin.py"


rule assign_origin:
    input:
        raw=raw("regions"),
        calibrated="{study}/work/calibrated.joblib",
    output:
        posterior="{study}/origin/posterior.nc",
        assignments="{study}/origin/assignments.csv",
        odds="{study}/origin/regions.csv",
        zones="{study}/work/zones.joblib",
    log:
        "{study}/work/logs/assign_origin.log",
    wildcard_constraints:
        study=ORIGIN_STUDIES,
    conda:
        "../../envs/geo.yaml"
    threads: 2
    resources:
        mem_mb=memory(1000, 10),
    params:
        regions=setting("regions"),
        fingerprint=fingerprint("assign_origin", "regions"),
    script:
        "../../scripts/assign_origin.py"
