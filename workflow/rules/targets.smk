import atexit
import sys

RESULTS = {
    "lake": lambda root: lake_results(root) + hindcast_results(root, "lake"),
    "runoff": lambda root: runoff_results(root) + hindcast_results(root, "runoff"),
    "basins": lambda root: basins_results(root) + hindcast_results(root, "basins"),
}
INGESTED = {"lake": ingested_lakes, "runoff": ingested_gauges, "basins": ingested_basins}
REPORT = "{root}results/report/thalweg.html"


def of_studies(files, root="", studies=RESULTS):
    """A study without a section in params.yaml is left out."""
    return flatten([files[study](root) for study in studies if getattr(PARAMETERS[root], study)])


def one_study(study):
    def results(wildcards):
        if not getattr(PARAMETERS[""], study):
            logger.warning(f"params.yaml has no section `{study}`, so that study is left out.")
        return of_studies(RESULTS, studies=[study])

    return results


def studies_and_report(wildcards):
    if results := of_studies(RESULTS):
        return [*results, REPORT.format(root="")]
    advice = "params.yaml has no study yet. Uncomment an example there, or run `snakemake demo`."
    atexit.register(print, advice, file=sys.stderr)  # as the last line, where it is seen
    return []
