from thalweg.core import registry

BASINS = "{root}data/prepared/basins/training.nc"
TEST_BASINS = "{root}data/prepared/basins/test.nc"
# Whole models, which `thalweg basins predict` opens.
EXPORTED = "{root}results/models/basins/exported.safetensors"
PAPER_MODEL = "{root}results/models/basins/paper/{model}.safetensors"
# Their parts, and the networks that they are compared with.
EMBEDDED = "{root}results/models/basins/parts/embedded.nc"
INVERSE = "{root}results/models/basins/parts/inverse/{split}/{model}-{run}.safetensors"
INFERENCE = "{root}results/models/basins/parts/inference/{split}.safetensors"
SMALL_NETWORK = "{root}results/models/basins/parts/small/{model}-{run}.safetensors"

ESTIMATES = "{root}results/samples/basins/attributes/{split}/{model}.nc"
DEFAULT_ESTIMATES = "{root}results/samples/basins/attributes/{split}/thalweg.nc"
UNSEEN_FLOWS = "{root}results/samples/basins/flow_unseen/{model}.nc"
BASIN_SCORES = "{root}results/samples/basins/scores/{name}.nc"

VARIANTS = {m.name: m.options for m in registry.MODELS if m.study == "basins" and m.options}
LAYER_VARIANTS = [name for name, options in VARIANTS.items() if "layer" in options]
INVERSE_MODELS = {"unseen": list(VARIANTS), "west": ["bim"]}
PRODUCT_SCORES = ["attributes_maurer", "attributes_era5", "attributes_daymet"]
ATTRIBUTE_SOURCES = ["observed", "none", *LAYER_VARIANTS, "thalweg"]


wildcard_constraints:
    split="all|unseen|west",
    run=r"\d+",


estimators = lambda w: [*INVERSE_MODELS[w.split], "thalweg"]
other_scores = lambda p: [*flow_names(p), *PRODUCT_SCORES * is_published(p)]
basins_source = lambda p, w: {"source": p.basins.data.source}
basin_scores = lambda *names: {name: BASIN_SCORES.replace("{name}", name) for name in names}


localrules:
    basins_tables,
    basins_figures,


use rule run_step as basins_prepare with:
    input:
        step(
            "thalweg.basins.study.splits:prepare",
            reads=lambda p, w: {"basins": ingested_basins(w.root)[0]},
            settings=lambda p, w: {
                "train": p.basins.train,
                "test": p.basins.test,
                "is_camels": p.basins.data.source == "camels",
            },
        ),
    output:
        training=update(BASINS),
        test=update(TEST_BASINS),
    log:
        "{root}logs/basins/prepare.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as basins_train_inference with:
    input:
        step(
            "thalweg.basins.study.default_steps:train_inverse",
            reads={"basins": BASINS},
            settings=lambda p, w: {"split": w.split},
        ),
    output:
        update(INFERENCE),
    log:
        "{root}logs/basins/train_inference/{split}.log",
    resources:
        **needs(mb=2500, minutes=5, gpu=True),


use rule run_step as basins_sample_inference with:
    input:
        step(
            "thalweg.basins.study.default_steps:sample_inverse",
            reads={"basins": BASINS, "weights": INFERENCE},
            settings=lambda p, w: {"samples": p.basins.samples, "split": w.split},
        ),
    output:
        update(DEFAULT_ESTIMATES),
    log:
        "{root}logs/basins/sample_inference/{split}.log",
    resources:
        **needs(mb=2000, minutes=5, gpu=True),


use rule run_step as basins_score_attributes with:
    input:
        step(
            "thalweg.basins.study.scores:score_attributes",
            reads=lambda p, w: {
                "basins": BASINS,
                "estimates": expand(ESTIMATES, model=estimators(w), **w),
            },
            settings=lambda p, w: {
                "models": estimators(w),
                "split": w.split,
            },
        ),
    output:
        update(BASIN_SCORES.replace("{name}", "{split}")),
    log:
        "{root}logs/basins/score/{split}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as basins_score_products with:
    input:
        step_from(scoring_products),
    output:
        update(BASIN_SCORES),
    log:
        "{root}logs/basins/score/{name}.log",
    resources:
        **needs(mb=2500, minutes=10, gpu=True),
    wildcard_constraints:
        name="|".join(PRODUCT_SCORES),


use rule run_step as basins_tables with:
    input:
        step(
            "thalweg.basins.study.tables:tables",
            reads=lambda p, w: {
                **basin_scores("unseen", "west", "flow_unseen"),
                **hindcast_files(p, w, "basins"),
                "others": list(basin_scores(*other_scores(p)).values()),
            },
            settings=lambda p, w: {
                **basins_source(p, w),
                "names": other_scores(p),
                "hindcast": p.basins.hindcasts(),
            },
        ),
    output:
        **tables("basins", "attributes", "flow", "claims", "by_attribute"),
        **tables("basins", "overview", "calibration", formats=["csv"]),
        metrics=update("{root}results/metrics/basins.json"),
    log:
        "{root}logs/basins/tables.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as basins_figures with:
    input:
        step(
            "thalweg.basins.study.figures:figures",
            reads=basin_scores("unseen", "flow_unseen"),
            settings=basins_source,
        ),
    output:
        **figures("basins", "hydrographs", "calibration", "sources", "uncertainty"),
    log:
        "{root}logs/basins/figures.log",
    resources:
        **needs(mb=500, minutes=5),


basins_results = lambda root: [
    *expand(rules.basins_tables.output + rules.basins_figures.output + [EXPORTED], root=root),
    *expand(rules.basins_paper_tables.output, root=root),
    *expand(PAPER_MODEL, root=root, model=LAYER_VARIANTS),
]
