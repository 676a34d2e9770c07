# A job that rewrites the same bytes re-runs nothing, for files up to this size.
max-checksum-file-size: 500000000
# What a killed run left half-done is done again without asking.
rerun-incomplete: true
# The default scheduler starts a solver for each decision, which outlasts small jobs.
scheduler: greedy
