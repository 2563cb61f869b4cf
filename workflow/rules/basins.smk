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
MEMBER = "{root}results/models/basins/parts/default/{run}.safetensors"

ESTIMATES = "{root}results/samples/basins/attributes/{split}/{model}.nc"
DEFAULT_ESTIMATES = "{root}results/samples/basins/attributes/{split}/thalweg.nc"
UNSEEN_FLOWS = "{root}results/samples/basins/flow_unseen/{model}.nc"
FLOWS = "{root}results/samples/basins/flow/thalweg.nc"
BASIN_SCORES = "{root}results/samples/basins/scores/{name}.nc"

VARIANTS = {m.name: m.options for m in registry.MODELS if m.study == "basins" and m.options}
LAYER_VARIANTS = [name for name, options in VARIANTS.items() if "layer" in options]
INVERSE_MODELS = {"unseen": list(VARIANTS), "west": ["bim"]}
ATTRIBUTE_SOURCES = ["observed", "none", *LAYER_VARIANTS, "thalweg"]


wildcard_constraints:
    split="all|unseen|west",
    run=r"\d+",


estimators = lambda w: [*INVERSE_MODELS[w.split], "thalweg"]
members_of = lambda p, w: expand(MEMBER, root=w.root, run=range(p.basins.members))
basins_source = lambda p, w: {"source": p.basins.data.source}
basin_scores = lambda *names: {name: BASIN_SCORES.replace("{name}", name) for name in names}


localrules:
    basins_tables,
    basins_figures,


use rule run_step as basins_prepare with:
    input:
        step(
            "thalweg.basins.study.splits:prepare",
            reads=lambda p, w: {"basins": ingested_basins(w.root)},
            settings=lambda p, w: {"train": p.basins.train, "test": p.basins.test},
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
        **needs(mb=2500, minutes=5),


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
        **needs(mb=2000, minutes=5),


use rule run_step as basins_embed with:
    input:
        step("thalweg.basins.default.embedding:embed", reads={"basins": BASINS}),
    output:
        update(EMBEDDED),
    log:
        "{root}logs/basins/embed.log",
    resources:
        **needs(mb=1500, minutes=10),
    priority: 1  # the longest jobs wait for it


use rule run_step as basins_train_default with:
    input:
        step(
            "thalweg.basins.default.flow:fit",
            reads={"basins": BASINS, "embedded": EMBEDDED},
            settings=lambda p, w: {"member": int(w.run), "settings": p.basins.default},
        ),
    output:
        update(MEMBER),
    log:
        "{root}logs/basins/train_default/{run}.log",
    resources:
        **needs(mb=2500, minutes=15),
    priority: 1  # the longest jobs start first


use rule run_step as basins_sample_default with:
    input:
        step(
            "thalweg.basins.study.default_steps:simulate",
            reads={"training": BASINS, "test": TEST_BASINS, "embedded": EMBEDDED, "file": EXPORTED},
            settings=lambda p, w: {"samples": p.basins.samples},
        ),
    output:
        update(FLOWS),
    log:
        "{root}logs/basins/sample_default.log",
    resources:
        **needs(mb=2500, minutes=15),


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


use rule run_step as basins_score_flows with:
    input:
        step(
            "thalweg.basins.study.scores:score_flows",
            reads=lambda p, w: {
                "test": TEST_BASINS,
                "summaries": (
                    [FLOWS]
                    if w.name == "flow"
                    else expand(UNSEEN_FLOWS, root=w.root, model=ATTRIBUTE_SOURCES)
                ),
            },
            settings=lambda p, w: {"models": ["thalweg"] if w.name == "flow" else ATTRIBUTE_SOURCES},
        ),
    output:
        update(BASIN_SCORES),
    log:
        "{root}logs/basins/score/{name}.log",
    resources:
        **needs(mb=1000, minutes=5),
    wildcard_constraints:
        name="flow|flow_unseen",


use rule run_step as basins_tables with:
    input:
        step(
            "thalweg.basins.study.tables:tables",
            reads=basin_scores("unseen", "west", "flow", "flow_unseen"),
            settings=basins_source,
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


use rule run_step as basins_export with:
    input:
        step(
            "thalweg.basins.study.default_steps:export",
            reads=lambda p, w: {
                "basins": BASINS,
                "embedded": EMBEDDED,
                "inverse": INFERENCE.replace("{split}", "all"),
                "members": members_of(p, w),
            },
            settings={"model": "thalweg"},
        ),
    output:
        update(EXPORTED),
    log:
        "{root}logs/basins/export.log",
    resources:
        **needs(mb=1500, minutes=5),


basins_results = lambda root: [
    *expand(rules.basins_tables.output + rules.basins_figures.output + [EXPORTED], root=root),
    *expand(rules.basins_paper_tables.output, root=root),
    *expand(PAPER_MODEL, root=root, model=LAYER_VARIANTS),
]
