from thalweg.project import WORKFLOW


configfile: "params.yaml"


include: WORKFLOW


# What plain `snakemake` builds. Rules of your own go below, and their files into this list.
rule all:
    default_target: True
    input:
        studies_and_report,
