from thalweg.project import report_layout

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
            settings=lambda p, w: {"own": p.own_entries()},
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
                "results": ending_in(
                    expand(rules.report_summary.output, **w)
                    + of_studies(RESULTS, w.root)
                    + ([] if w.root else report_layout.own_exhibits()),
                    ".csv",
                    ".png",
                ),
                "data": PLANNER.origins(of_studies(INGESTED, w.root)),
            },
            settings=lambda p, w: {
                # As text, so that the place of the installation is in no recipe.
                "template": report_layout.template(),
                "captions": report_layout.captions(),
                "parameters": p.as_run(),
                "own": list(p.own_entries()),
                "demo": bool(w.root),
            },
        ),
    output:
        update(REPORT),
    log:
        "{root}logs/report/page.log",
    resources:
        **needs(mb=500, minutes=5),
