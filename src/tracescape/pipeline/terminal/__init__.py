"""What a run shows while it works. `logged` runs in Snakemake's process, the rest in ours."""
