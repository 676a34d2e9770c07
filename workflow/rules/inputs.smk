# Raw files that are fetched or generated.

from tracescape.plan.bundle import BUNDLE
from tracescape.plan.fingerprints import code_digest


rule download:
    output:
        file="downloads/{sha256,[0-9a-f]+}/{filename,[^/]+}",
    log:
        "downloads/logs/{sha256}/{filename}.log",
    localrule: True
    conda:
        "../../envs/tables.yaml"
    threads: 1
    resources:
        mem_mb=200,
    params:
        url=RUN.url,
    script:
        "../../scripts/download.py"


for recipe, demo in RUN.demos.items():

    rule:
        name:
            f"generate_{recipe.replace('-', '_')}"
        output:
            [str(file) for file in named_files(demo)],
        log:
            f"{recipe}/work/logs/generate_demo.log",
        conda:
            "../../envs/geo.yaml"
        threads: 1
        resources:
            mem_mb=1000,
        params:
            recipe=recipe,
            folder=lambda wildcards, output: str(Path(output[0]).parents[1]),
            fingerprint=code_digest(BUNDLE / "scripts" / "generate_demo.py"),
        script:
            "../../scripts/generate_demo.py"
