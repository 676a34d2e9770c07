# One page that opens offline, and its figures as files.


# A folder, since the results decide which figures there are. Snakemake deletes such a folder whole,
# so it lies in `work`, and the job copies the figures to where users may keep files of their own.
FIGURES = report(
    directory("{study}/work/figures"),
    patterns=["{figure}.png"],
    caption="../report/figure.rst",
    category="{study}",
    subcategory="Figures",
    labels={"figure": "{figure}"},
)


rule write_report:
    input:
        results=lambda w: [f"{w.study}/{file}" for file in report_sources(RUN.studies[w.study])],
        layers=layers,
        zones=work("zones.joblib", when=lambda study: study.regions),
    output:
        report=report("{study}/report.html", caption="../report/report.rst", category="{study}"),
        figures=FIGURES,
        captions="{study}/figures/captions.txt",
    log:
        "{study}/work/logs/write_report.log",
    conda:
        "../../envs/report.yaml"
    threads: 4
    resources:
        mem_mb=memory(2000),
    params:
        settings=setting(""),
        folder=lambda wildcards: wildcards.study,
        fingerprint=fingerprint("write_report"),
    script:
        "../../scripts/write_report.py"


rule write_load_report:
    input:
        results=lambda w: [
            f"{w.study}/{file}" for file in results_of(RUN.studies[w.study], "report")[:-1]
        ],
        tally="{study}/work/tally.json",
    output:
        report=report("{study}/report.html", caption="../report/report.rst", category="{study}"),
        figures=FIGURES,
        captions="{study}/figures/captions.txt",
    log:
        "{study}/work/logs/write_load_report.log",
    wildcard_constraints:
        study=LOAD_STUDIES,
    conda:
        "../../envs/report.yaml"
    threads: 4
    resources:
        mem_mb=memory(1000, 5),
    params:
        settings=setting(""),
        folder=lambda wildcards: wildcards.study,
        fingerprint=fingerprint("write_load_report"),
    script:
        "../../scripts/write_load_report.py"


rule write_origin_report:
    input:
        results=lambda w: [
            f"{w.study}/{file}" for file in results_of(RUN.studies[w.study], "report")[:-1]
        ],
        zones=lambda w: f"{w.study}/work/zones.joblib" if RUN.studies[w.study].unknown else [],
        grid="{study}/work/grid.joblib",
        tally="{study}/work/tally.json",
    output:
        report=report("{study}/report.html", caption="../report/report.rst", category="{study}"),
        figures=FIGURES,
        captions="{study}/figures/captions.txt",
    log:
        "{study}/work/logs/write_origin_report.log",
    wildcard_constraints:
        study=ORIGIN_STUDIES,
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
    params:
        settings=setting(""),
        folder=lambda wildcards: wildcards.study,
        fingerprint=fingerprint("write_origin_report"),
    script:
        "../../scripts/write_origin_report.py"
