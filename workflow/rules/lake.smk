from thalweg.datasets.sources import ICE_DATES
from thalweg.lake import settings as lake_settings
from thalweg.pipeline import sources

PREPARED_LAKE = "{root}data/prepared/lake/{lake}.safetensors"
LAKE_MODEL = "{root}results/models/lake/{lake}/{model}_{fraction}.safetensors"
LAKE_SAMPLES = "{root}results/samples/lake/{lake}/{model}_{fraction}.nc"
LAKE_SCORES = "{root}results/samples/lake/{lake}/scores.nc"
LAKE_SECTION = "{root}results/samples/lake/{lake}/section.nc"
LAKE_SUMMER_MODEL = "{root}results/models/lake/{lake}/summer_only.safetensors"
LAKE_CHECK = "{root}results/samples/lake/{lake}/{check}.json"
LAKE_NETWORKS = "|".join(lake_settings.NETWORKS)
LAKE_DEFAULTS = "|".join(m for m in lake_settings.MODELS if m not in lake_settings.NETWORKS)

lake_headline = lambda p, w: p.lake.setting(w.lake, "headline_fraction")
lake_default = lambda p, w: LAKE_MODEL.format(model="thalweg", fraction=lake_headline(p, w), **w)
lake_files = lambda file, w, lakes: {"lakes": expand(file, root=w.root, lake=lakes)}
lake_ice_dates = lambda p, w: {"dates": sources.RAW + ICE_DATES[p.lake.lakes[w.lake].source]}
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
            settings=lambda p, w: {
                **lake_split(p, w),
                "embedding": p.lake.embedding,
                "runs": p.lake.training_of(w.lake).runs,
            },
        ),
    output:
        update(PREPARED_LAKE),
    log:
        "{root}logs/lake/prepare/{lake}.log",
    resources:
        **needs(mb=1000, minutes=5, gpu=True),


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
        **needs(mb=1000, minutes=5, gpu=True),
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
        **needs(mb=1500, minutes=5, gpu=True),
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
                "leave_out": p.lake.left_out(w.lake),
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
            reads=lambda p, w: {"lake": INGESTED_LAKE, "saved": lake_default(p, w)},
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


use rule run_step as lake_train_summer with:
    input:
        step(
            "thalweg.lake.study.fitting:train",
            reads={"lake": INGESTED_LAKE},
            settings=lambda p, w: {
                **lake_split(p, w),
                "model": "thalweg",
                "fraction": 100,
                "settings": {"runs": 1, "seed": p.lake.training_of(w.lake).seed},
                "leave_out": p.lake.left_out(w.lake),
                "summer_only": True,
            },
        ),
    output:
        update(LAKE_SUMMER_MODEL),
    log:
        "{root}logs/lake/train/{lake}/summer_only.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as lake_check with:
    input:
        step(
            lambda p, w: f"thalweg.lake.study.checks:{w.check}",
            reads=lambda p, w: {
                "lake": INGESTED_LAKE,
                "saved": LAKE_SUMMER_MODEL if w.check == "summer_only" else lake_default(p, w),
                **(lake_ice_dates(p, w) if w.check == "ice" else {}),
            },
            settings=lambda p, w: {**lake_split(p, w), "samples": p.lake.samples},
        ),
    output:
        update(LAKE_CHECK),
    log:
        "{root}logs/lake/check/{lake}/{check}.log",
    resources:
        **needs(mb=3000, minutes=5),
    wildcard_constraints:
        check=r"[a-z_]+",


use rule run_step as lake_score with:
    input:
        step(
            "thalweg.lake.study.scores:score",
            reads=lambda p, w: {
                "lake": INGESTED_LAKE,
                "summaries": [
                    LAKE_SAMPLES.format(model=model, fraction=fraction, **w)
                    for model, fraction in p.lake.sweep(w.lake)
                ],
            },
            settings=lambda p, w: {
                **lake_split(p, w),
                "labels": p.lake.sweep(w.lake),
                "names": p.lake.names_of(w.lake),
                "headline_fraction": lake_headline(p, w),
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
        step(
            "thalweg.lake.study.tables:tables",
            reads=lambda p, w: {
                **lake_files(LAKE_SCORES, w, p.lake.lakes),
                **hindcast_files(p, w, "lake"),
                "checks": [
                    LAKE_CHECK.format(lake=lake, check=check, **w)
                    for lake, check in p.lake.checked()
                ],
            },
            settings=lambda p, w: {"checked": p.lake.checked(), "hindcast": p.lake.hindcasts()},
        ),
    output:
        **tables("lake", "headline", "claims", "breakdown", "checks"),
        **tables("lake", "runs", "overview", "calibration", formats=["csv"]),
        metrics=update("{root}results/metrics/lake.json"),
    log:
        "{root}logs/lake/tables.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as lake_figures with:
    input:
        step(
            "thalweg.lake.study.figures:figures",
            reads=lambda p, w: lake_files(LAKE_SCORES, w, p.lake.paper_lakes()),
        ),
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
            reads=lambda p, w: lake_files(LAKE_SECTION, w, p.lake.lakes_with("thalweg")),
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
    + rules.lake_stratification.output * bool(PARAMETERS[root].lake.lakes_with("thalweg")),
    root=root,
)
