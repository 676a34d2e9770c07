executor: slurm
jobs: 100
# Memory and time follow the size of a job's inputs, and double on each retry.
retries: 2
# Shared file systems may be slow to show a file that another node wrote.
latency-wait: 60
# Small jobs run on the submitting machine, which others use too.
local-cores: 2
# One failure need not waste the other jobs' wait in the queue.
keep-going: true
# Where your cluster has no defaults:
# default-resources:
#   slurm_account: ACCOUNT
#   slurm_partition: PARTITION
