# Snakemake looks for this profile beside the Snakefile, and adds it to any other.
cores: all
# Every job takes one thread, so there is nothing for the default solver to optimise.
scheduler: greedy

# thalweg decides from content what is stale (docs/reruns.md), so Snakemake's own checks are off.
# File times cannot be switched off; the inputs of a fresh step are marked ancient instead.
rerun-triggers: mtime
max-checksum-file-size: 0

# Steps lock themselves and publish whole files only, so a killed or failed run leaves nothing to
# undo, and the jobs that a failed group had finished can stay.
nolock: true
ignore-incomplete: true
keep-incomplete: true
