RESULTS = {"lake": lake_results, "runoff": runoff_results, "basins": basins_results}
INGESTED = {"lake": ingested_lakes, "runoff": ingested_gauges, "basins": ingested_basins}
REPORT = "{root}results/report/thalweg.html"

# A study without a section in params.yaml is left out.
of_studies = lambda files, root="", studies=RESULTS: flatten(
    [files[study](root) for study in studies if getattr(PARAMETERS[root], study)]
)
ending_in = lambda files, *endings: [str(file) for file in files if file.endswith(endings)]


localrules:
    report_summary,
    report_page,


use rule run_step as report_summary with:
    input:
        step(
            "thalweg.report.summary:summarise",
            reads=lambda p, w: {
                "overviews": ending_in(of_studies(RESULTS, w.root), "overview.csv"),
                "calibrations": ending_in(of_studies(RESULTS, w.root), "calibration.csv"),
            },
        ),
    output:
        **tables("summary", "headline"),
        **figures("summary", "calibration"),
    log:
        "{root}logs/report/summary.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as report_page with:
    input:
        step(
            "thalweg.report.page:page",
            reads=lambda p, w: {
                "template": "workflow/report/page.html",
                "captions": "workflow/report/captions.toml",
                "results": ending_in(
                    expand(rules.report_summary.output, **w) + of_studies(RESULTS, w.root),
                    ".csv",
                    ".png",
                ),
                "data": PLANNER.origins(of_studies(INGESTED, w.root)),
            },
            settings=lambda p, w: {
                "parameters": p.model_dump(include={"camels", *RESULTS}, exclude_none=True),
                "demo": bool(w.root),
            },
        ),
    output:
        update(REPORT),
    log:
        "{root}logs/report/page.log",
    resources:
        **needs(mb=500, minutes=5),
