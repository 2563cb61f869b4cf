# The models of Sharma et al. (2023), and the small forward networks that compare them.
from thalweg.basins.paper.searches import RANGES, searches_before, searches_of

SEARCH = "{root}results/models/basins/parts/tuned/{split}/{model}.json"
POSTERIOR = "{root}results/samples/basins/posterior.json"
RECOVERY = "{root}results/samples/basins/recovery/{model}-{fraction}.json"

searched = lambda w, models, split="unseen": expand(SEARCH, root=w.root, split=split, model=models)
recoveries = lambda p: [
    (hidden, model) for hidden in p.basins.damage.hidden for model in ("kgssl", "bim", "thalweg")
]
earlier_of = lambda w: (
    {"earlier": INVERSE.replace("{model}", after)}
    if (after := VARIANTS[w.model].get("after"))
    else {}
)
default_source = lambda w: (
    {"estimates": DEFAULT_ESTIMATES.replace("{split}", "unseen"), "embedded": EMBEDDED}
    if w.model == "thalweg"
    else {}
)
runs_of = lambda p, model, split: (
    p.basins.runs
    if model in VARIANTS and split == "unseen"
    else min(p.basins.runs, p.basins.reference_runs)
)
each_run = lambda p, w, path, split="unseen": expand(
    path, run=range(runs_of(p, w.model, split)), root=w.root, model=w.model, split=split
)


localrules:
    basins_paper_tables,


use rule run_step as basins_tune with:
    input:
        step(
            "thalweg.basins.study.paper_steps:tune",
            reads=lambda p, w: {
                "basins": BASINS,
                "searches": searched(w, searches_before(w.model), w.split),
            },
            settings=lambda p, w: {
                "model": w.model,
                "split": w.split,
                "tuning": p.basins.tuning,
                # Only UBL's trials are of the full length.
                "inverse": p.basins.inverse.model_dump(
                    exclude=None if searches_before(w.model) else {"steps"}
                ),
            },
        ),
    output:
        update(SEARCH),
    log:
        "{root}logs/basins/tune/{split}/{model}.log",
    resources:
        **needs(mb=1500, minutes=10, gpu=True),
    priority: 1  # all of the paper's models wait for it


use rule run_step as basins_train_inverse with:
    input:
        step(
            "thalweg.basins.study.paper_steps:train_inverse",
            reads=lambda p, w: {
                "basins": BASINS,
                "searches": searched(w, searches_of(w.model), w.split),
                **earlier_of(w),
            },
            settings=lambda p, w: {
                "model": w.model,
                "split": w.split,
                "run": int(w.run),
                "inverse": p.basins.inverse,
            },
        ),
    output:
        update(INVERSE),
    log:
        "{root}logs/basins/train_inverse/{split}/{model}-{run}.log",
    resources:
        **needs(mb=1500, minutes=5, gpu=True),


use rule run_step as basins_sample_inverse with:
    input:
        step(
            "thalweg.basins.study.paper_steps:sample_inverse",
            reads=lambda p, w: {"basins": BASINS, "runs": each_run(p, w, INVERSE, w.split)},
            settings=lambda p, w: {
                "model": w.model,
                "split": w.split,
                "inverse": p.basins.inverse,
                "samples": p.basins.samples,
            },
        ),
    output:
        update(ESTIMATES),
    log:
        "{root}logs/basins/sample_inverse/{split}/{model}.log",
    resources:
        **needs(mb=2500, minutes=5, gpu=True),
    wildcard_constraints:
        model="|".join(VARIANTS),


use rule run_step as basins_check_posterior with:
    input:
        step(
            "thalweg.basins.study.paper_steps:check_posterior",
            reads=lambda p, w: {
                "basins": BASINS,
                "runs": expand(INVERSE, split="unseen", model="bim", run=range(p.basins.runs), **w),
                "searches": searched(w, searches_of("bim")),
            },
            settings=lambda p, w: {"inverse": p.basins.inverse},
        ),
    output:
        update(POSTERIOR),
    log:
        "{root}logs/basins/check_posterior.log",
    resources:
        **needs(mb=1500, minutes=5, gpu=True),


use rule run_step as basins_recover with:
    input:
        step(
            "thalweg.basins.study.recovery:recover",
            reads=lambda p, w: {
                "basins": BASINS,
                "searches": searched(w, searches_of(w.model) if w.model in VARIANTS else []),
            },
            settings=lambda p, w: {
                "model": w.model,
                "hidden": int(w.fraction),
                "corrupted": p.basins.damage.corrupted,
                "inverse": p.basins.inverse if w.model in VARIANTS else {},
            },
        ),
    output:
        update(RECOVERY),
    log:
        "{root}logs/basins/recover/{model}-{fraction}.log",
    resources:
        **needs(mb=2500, minutes=5, gpu=True),


use rule run_step as basins_paper_tables with:
    input:
        step(
            "thalweg.basins.study.paper_tables:tables",
            reads=lambda p, w: {
                "searches": searched(w, list(RANGES)),
                "posterior": POSTERIOR,
                "recoveries": [
                    RECOVERY.format(root=w.root, model=model, fraction=hidden)
                    for hidden, model in recoveries(p)
                ],
            },
            settings=lambda p, w: {"cases": recoveries(p)},
        ),
    output:
        **tables("basins", "recovery", "posterior", "tuning"),
    log:
        "{root}logs/basins/paper_tables.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as basins_train_small with:
    input:
        step_from(small_training),
    output:
        update(SMALL_NETWORK),
    log:
        "{root}logs/basins/train_small/{model}-{run}.log",
    resources:
        **needs(mb=1500, minutes=5, gpu=True),


use rule run_step as basins_export_paper with:
    input:
        step(
            "thalweg.basins.study.paper_steps:export",
            reads=lambda p, w: {
                "basins": BASINS,
                "inverses": each_run(p, w, INVERSE),
                "members": each_run(p, w, SMALL_NETWORK),
            },
            settings=lambda p, w: {
                "model": w.model,
                "inverse": p.basins.inverse,
                "draws": p.basins.draws,
            },
        ),
    output:
        update(PAPER_MODEL),
    log:
        "{root}logs/basins/export/{model}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as basins_sample_small with:
    input:
        step_from(small_simulation),
    output:
        update(UNSEEN_FLOWS),
    log:
        "{root}logs/basins/sample_small/{model}.log",
    resources:
        **needs(mb=1500, minutes=5, gpu=True),
