RUNOFF_MODELS = "{root}results/models/runoff/{data}/{model}-{part}"
RUNOFF_SAMPLES = "{root}results/samples/runoff/{data}/{model}.nc"
RUNOFF_SCORES = "{root}results/samples/runoff/{data}.nc"

runoff_scores = lambda p, w: {"data_sets": expand(RUNOFF_SCORES, root=w.root, data=p.runoff.data)}


localrules:
    runoff_tables,
    runoff_figures,


use rule run_step as runoff_train with:
    input:
        step(
            "thalweg.runoff.study.steps:train",
            reads={"gauges": INGESTED_GAUGES},
            settings=lambda p, w: {
                "period": p.runoff.data[w.data].train,
                "part": (int(w.part), p.runoff.data[w.data].jobs),
                "model": w.model,
                "options": p.runoff.options(w.data, w.model),
            },
        ),
    output:
        update(directory(RUNOFF_MODELS)),
    log:
        "{root}logs/runoff/train/{data}/{model}-{part}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as runoff_sample with:
    input:
        step(
            "thalweg.runoff.study.steps:sample",
            reads=lambda p, w: {
                "gauges": INGESTED_GAUGES,
                "parts": expand(RUNOFF_MODELS, part=range(p.runoff.data[w.data].jobs), **w),
            },
            settings=lambda p, w: {
                "period": p.runoff.data[w.data].test,
                "samples": p.runoff.samples,
                "seed": p.runoff.seed,
            },
        ),
    output:
        update(RUNOFF_SAMPLES),
    log:
        "{root}logs/runoff/sample/{data}/{model}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as runoff_score with:
    input:
        step(
            "thalweg.runoff.study.score:score",
            reads=lambda p, w: {
                "gauges": INGESTED_GAUGES,
                "summaries": expand(RUNOFF_SAMPLES, model=p.runoff.data[w.data].models, **w),
            },
            settings=lambda p, w: {
                "period": p.runoff.data[w.data].test,
                "models": p.runoff.data[w.data].models,
                "name": w.data,
                "source": p.runoff.data[w.data].source,
            },
        ),
    output:
        update(RUNOFF_SCORES),
    log:
        "{root}logs/runoff/score/{data}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as runoff_tables with:
    input:
        step(
            "thalweg.runoff.study.tables:tables",
            reads=lambda p, w: runoff_scores(p, w) | hindcast_files(p, w, "runoff"),
            settings=lambda p, w: {"hindcast": p.runoff.hindcasts()},
        ),
    output:
        **tables("runoff", "methods", "sewers", "problems", "recovery"),
        **tables("runoff", "gauges", "overview", "calibration", formats=["csv"]),
        metrics=update("{root}results/metrics/runoff.json"),
    log:
        "{root}logs/runoff/tables.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as runoff_figures with:
    input:
        step("thalweg.runoff.study.figures:figures", reads=runoff_scores),
    output:
        **figures("runoff", "skill", "hydrographs", "kernels"),
    log:
        "{root}logs/runoff/figures.log",
    resources:
        **needs(mb=500, minutes=5),


runoff_results = lambda root: expand(
    rules.runoff_tables.output + rules.runoff_figures.output, root=root
)
