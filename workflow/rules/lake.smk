from itertools import product

from thalweg.lake import settings as lake_settings

PREPARED_LAKE = "{root}data/prepared/lake/{lake}.safetensors"
LAKE_MODEL = "{root}results/models/lake/{lake}/{model}_{fraction}.safetensors"
LAKE_SAMPLES = "{root}results/samples/lake/{lake}/{model}_{fraction}.nc"
LAKE_SCORES = "{root}results/samples/lake/{lake}/scores.nc"
LAKE_SECTION = "{root}results/samples/lake/{lake}/section.nc"
LAKE_NETWORKS = "|".join(lake_settings.NETWORKS)
LAKE_DEFAULTS = "|".join(m for m in lake_settings.MODELS if m not in lake_settings.NETWORKS)

lake_sweep = lambda p: list(product(p.lake.models, sorted(p.lake.fractions)))
lake_scores = lambda p, w: {"lakes": expand(LAKE_SCORES, root=w.root, lake=p.lake.lakes)}
lake_split = lambda p, w: {"test_from": p.lake.lakes[w.lake].test_from}
lake_fit = lambda p, w: {
    **lake_split(p, w),
    "model": w.model,
    "fraction": int(w.fraction),
}
lake_sampling = lambda p, w: {
    **lake_split(p, w),
    "samples": p.lake.samples,
    "seed": p.lake.training_of(w.lake).seed,
    "example_date": p.lake.lakes[w.lake].example_date,
}


localrules:
    lake_tables,
    lake_figures,
    lake_stratification,


use rule run_step as lake_prepare with:
    input:
        step(
            "thalweg.lake.study.fitting:prepare",
            reads={"lake": INGESTED_LAKE},
            settings=lambda p, w: {**lake_split(p, w), "embedding": p.lake.embedding},
        ),
    output:
        update(PREPARED_LAKE),
    log:
        "{root}logs/lake/prepare/{lake}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as lake_train with:
    input:
        step(
            "thalweg.lake.study.fitting:train",
            reads={"lake": INGESTED_LAKE, "features": PREPARED_LAKE},
            settings=lambda p, w: {
                **lake_fit(p, w),
                "settings": p.lake.training_of(w.lake),
                "physics_weight": getattr(p.lake.physics_weights, w.model),
            },
        ),
    output:
        update(LAKE_MODEL),
    log:
        "{root}logs/lake/train/{lake}/{model}_{fraction}.log",
    resources:
        **needs(mb=1000, minutes=5),
    wildcard_constraints:
        model=LAKE_NETWORKS,


use rule run_step as lake_sample with:
    input:
        step(
            "thalweg.lake.study.sampling:sample",
            reads={"lake": INGESTED_LAKE, "saved": LAKE_MODEL},
            settings=lake_sampling,
        ),
    output:
        update(LAKE_SAMPLES),
    log:
        "{root}logs/lake/sample/{lake}/{model}_{fraction}.log",
    resources:
        **needs(mb=1500, minutes=5),
    wildcard_constraints:
        model=LAKE_NETWORKS,


use rule run_step as lake_train_default with:
    input:
        step(
            "thalweg.lake.study.fitting:train",
            reads={"lake": INGESTED_LAKE},
            settings=lambda p, w: {
                **lake_fit(p, w),
                "settings": p.lake.default_training(w.lake, int(w.fraction)),
            },
        ),
    output:
        update(LAKE_MODEL),
    log:
        "{root}logs/lake/train/{lake}/{model}_{fraction}.log",
    resources:
        **needs(mb=1000, minutes=5),
    wildcard_constraints:
        model=LAKE_DEFAULTS,


use rule run_step as lake_sample_default with:
    input:
        step(
            "thalweg.lake.study.sampling:sample",
            reads={"lake": INGESTED_LAKE, "saved": LAKE_MODEL},
            settings=lake_sampling,
        ),
    output:
        update(LAKE_SAMPLES),
    log:
        "{root}logs/lake/sample/{lake}/{model}_{fraction}.log",
    resources:
        **needs(mb=1000, minutes=5),
    wildcard_constraints:
        model=LAKE_DEFAULTS,


use rule run_step as lake_section with:
    input:
        step(
            "thalweg.lake.study.sampling:section",
            reads=lambda p, w: {
                "lake": INGESTED_LAKE,
                "saved": LAKE_MODEL.format(model="thalweg", fraction=p.lake.headline_fraction, **w),
            },
            settings=lambda p, w: {
                **lake_split(p, w),
                "samples": p.lake.samples,
                "names": p.lake.names_of(w.lake),
            },
        ),
    output:
        update(LAKE_SECTION),
    log:
        "{root}logs/lake/section/{lake}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as lake_score with:
    input:
        step(
            "thalweg.lake.study.scores:score",
            reads=lambda p, w: {
                "lake": INGESTED_LAKE,
                "summaries": [
                    LAKE_SAMPLES.format(model=model, fraction=fraction, **w)
                    for model, fraction in lake_sweep(p)
                ],
            },
            settings=lambda p, w: {
                **lake_split(p, w),
                "labels": lake_sweep(p),
                "names": p.lake.names_of(w.lake),
                "headline_fraction": p.lake.headline_fraction,
            },
        ),
    output:
        update(LAKE_SCORES),
    log:
        "{root}logs/lake/score/{lake}.log",
    resources:
        **needs(mb=1500, minutes=5),


use rule run_step as lake_tables with:
    input:
        step("thalweg.lake.study.tables:tables", reads=lake_scores),
    output:
        **tables("lake", "headline", "claims"),
        **tables("lake", "runs", "overview", "calibration", formats=["csv"]),
        metrics=update("{root}results/metrics/lake.json"),
    log:
        "{root}logs/lake/tables.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as lake_figures with:
    input:
        step("thalweg.lake.study.figures:figures", reads=lake_scores),
    output:
        **figures("lake", "density", "fractions", "profiles", "calibration"),
    log:
        "{root}logs/lake/figures.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as lake_stratification with:
    input:
        step(
            "thalweg.lake.study.figures:sections",
            reads=lambda p, w: {"lakes": expand(LAKE_SECTION, root=w.root, lake=p.lake.lakes)},
        ),
    output:
        **tables("lake", "seasons"),
        **figures("lake", "sections"),
    log:
        "{root}logs/lake/stratification.log",
    resources:
        **needs(mb=500, minutes=5),


lake_results = lambda root: expand(
    rules.lake_tables.output
    + rules.lake_figures.output
    + rules.lake_stratification.output * ("thalweg" in PARAMETERS[root].lake.models),
    root=root,
)
