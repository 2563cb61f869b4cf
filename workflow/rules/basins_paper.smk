# The models of Sharma et al. (2023), and the small forward networks that compare them.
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
each_run = lambda p, w, path: expand(
    path.replace("{split}", "unseen"), run=range(p.basins.runs), root=w.root, model=w.model
)


use rule run_step as basins_tune with:
    input:
        step(
            "thalweg.basins.study.paper_steps:tune",
            reads={"basins": BASINS},
            settings=lambda p, w: {
                "split": w.split,
                "tuning": p.basins.tuning,
                "inverse": p.basins.inverse.model_dump(exclude={"steps"}),
            },
        ),
    output:
        update(LOSS_WEIGHTS),
    log:
        "{root}logs/basins/tune/{split}.log",
    resources:
        **needs(mb=1500, minutes=10),


use rule run_step as basins_train_inverse with:
    input:
        step(
            "thalweg.basins.study.paper_steps:train_inverse",
            reads=lambda p, w: {"basins": BASINS, "loss_weights": LOSS_WEIGHTS, **earlier_of(w)},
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
        **needs(mb=1500, minutes=5),


use rule run_step as basins_sample_inverse with:
    input:
        step(
            "thalweg.basins.study.paper_steps:sample_inverse",
            reads={"basins": BASINS, "weights": INVERSE},
            settings=lambda p, w: {
                "model": w.model,
                "inverse": p.basins.inverse,
                "samples": p.basins.samples,
            },
        ),
    output:
        update(ESTIMATES),
    log:
        "{root}logs/basins/sample_inverse/{split}/{model}-{run}.log",
    resources:
        **needs(mb=2500, minutes=5),


use rule run_step as basins_train_small with:
    input:
        step_from(small_training),
    output:
        update(SMALL_NETWORK),
    log:
        "{root}logs/basins/train_small/{model}-{run}.log",
    resources:
        **needs(mb=1500, minutes=5),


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
        **needs(mb=1500, minutes=5),
