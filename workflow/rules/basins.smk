from thalweg.basins.paper.layers import LAYERS

BASINS = "{root}data/prepared/basins/training.nc"
TEST_BASINS = "{root}data/prepared/basins/test.nc"
EMBEDDED = "{root}results/models/basins/embedded.nc"
LOSS_WEIGHTS = "{root}results/models/basins/loss_weights.json"
INVERSE = "{root}results/models/basins/inverse/{split}/{model}-{run}.safetensors"
INFERENCE = "{root}results/models/basins/inference/{split}.safetensors"
ESTIMATES = "{root}results/samples/basins/attributes/{split}/{model}-{run}.nc"
DEFAULT_ESTIMATES = "{root}results/samples/basins/attributes/{split}/thalweg.nc"
SMALL_NETWORK = "{root}results/models/basins/small/{model}-{run}.safetensors"
MEMBER = "{root}results/models/basins/default/{run}.safetensors"
UNSEEN_FLOWS = "{root}results/samples/basins/flow_unseen/{model}.nc"
FLOWS = "{root}results/samples/basins/flow/thalweg.nc"
BASIN_SCORES = "{root}results/samples/basins/scores/{name}.nc"

INVERSE_MODELS = {"unseen": [*LAYERS, "kgssl_ubl", "bim_ubl"], "west": ["bim"]}
ATTRIBUTE_SOURCES = ["observed", "none", *LAYERS, "thalweg"]


wildcard_constraints:
    split="all|unseen|west",
    run=r"\d+",


inverse_settings = lambda p, w: {
    "layer": LAYERS[w.model.removesuffix("_ubl")],
    "settings": p.basins.inverse,
}
estimates_of = lambda w, model, split, run: (
    DEFAULT_ESTIMATES if model == "thalweg" else ESTIMATES
).format(root=w.root, model=model, split=split, run=run)
inverse_runs = lambda p, split: [
    *((model, run) for model in INVERSE_MODELS[split] for run in range(p.basins.runs)),
    ("thalweg", 0),
]
is_inferred = lambda w: w.model not in ("observed", "none")
embedding_of = lambda w: {"embedded": EMBEDDED} if w.model == "thalweg" else {}
members_of = lambda p, w: expand(MEMBER, root=w.root, run=range(p.basins.members))
basin_scores = lambda *names: {name: BASIN_SCORES.replace("{name}", name) for name in names}


localrules:
    basins_tables,
    basins_figures,


use rule run_step as basins_prepare with:
    input:
        step(
            "thalweg.basins.study.prepare:prepare",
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


use rule run_step as basins_tune with:
    input:
        step(
            "thalweg.basins.paper.tuning:tune",
            reads={"basins": BASINS},
            settings=lambda p, w: {
                "trials": p.basins.tuning.trials,
                "settings": p.basins.inverse.model_copy(update={"steps": p.basins.tuning.steps}),
            },
        ),
    output:
        update(LOSS_WEIGHTS),
    log:
        "{root}logs/basins/tune.log",
    resources:
        **needs(mb=1500, minutes=10),


# A model whose name ends in _ubl goes on from the weights of the one that it is named after.
use rule run_step as basins_train_inverse with:
    input:
        step(
            lambda p, w: f"thalweg.basins.paper.{'ubl' if '_ubl' in w.model else 'training'}:fit",
            reads=lambda p, w: {"basins": BASINS, "loss_weights": LOSS_WEIGHTS}
            | (
                {"weights": INVERSE.replace("{model}", w.model.removesuffix("_ubl"))}
                if "_ubl" in w.model
                else {}
            ),
            settings=lambda p, w: inverse_settings(p, w) | {"split": w.split, "run": int(w.run)},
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
            "thalweg.basins.paper.attributes:sample",
            reads={"basins": BASINS, "weights": INVERSE},
            settings=lambda p, w: inverse_settings(p, w) | {"samples": p.basins.samples},
        ),
    output:
        update(ESTIMATES),
    log:
        "{root}logs/basins/sample_inverse/{split}/{model}-{run}.log",
    resources:
        **needs(mb=2500, minutes=5),


use rule run_step as basins_train_inference with:
    input:
        step(
            "thalweg.basins.default.attributes:fit",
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
            "thalweg.basins.default.attributes:sample",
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


use rule run_step as basins_train_small with:
    input:
        step(
            "thalweg.basins.paper.flow:fit",
            reads=lambda p, w: {"basins": BASINS, **embedding_of(w)}
            | ({"estimates": estimates_of(w, w.model, "unseen", w.run)} if is_inferred(w) else {}),
            settings=lambda p, w: {
                "source": w.model,
                "split": "unseen",
                "member": int(w.run),
                "settings": p.basins.small,
            },
        ),
    output:
        update(SMALL_NETWORK),
    log:
        "{root}logs/basins/train_small/{model}-{run}.log",
    resources:
        **needs(mb=1500, minutes=5),


use rule run_step as basins_sample_small with:
    input:
        step(
            "thalweg.basins.study.flows:sample_unseen",
            reads=lambda p, w: {
                "training": BASINS,
                "test": TEST_BASINS,
                "members": expand(SMALL_NETWORK, run=range(p.basins.runs), **w),
                "estimates": [
                    estimates_of(w, w.model, "unseen", run)
                    for run in range(p.basins.runs * is_inferred(w))
                ],
                **embedding_of(w),
            },
            settings=lambda p, w: {
                "source": w.model,
                "draws": p.basins.draws,
                "samples": p.basins.samples,
            },
        ),
    output:
        update(UNSEEN_FLOWS),
    log:
        "{root}logs/basins/sample_small/{model}.log",
    resources:
        **needs(mb=1500, minutes=5),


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
            "thalweg.basins.study.flows:sample_default",
            reads=lambda p, w: {
                "training": BASINS,
                "test": TEST_BASINS,
                "embedded": EMBEDDED,
                "members": members_of(p, w),
            },
            settings=lambda p, w: {"samples": p.basins.samples},
        ),
    output:
        update(FLOWS),
    log:
        "{root}logs/basins/sample_default.log",
    resources:
        **needs(mb=2500, minutes=5),


use rule run_step as basins_score_attributes with:
    input:
        step(
            "thalweg.basins.study.scores:score_attributes",
            reads=lambda p, w: {
                "basins": BASINS,
                "estimates": [
                    estimates_of(w, model, w.split, run) for model, run in inverse_runs(p, w.split)
                ],
            },
            settings=lambda p, w: {
                "models": [model for model, _ in inverse_runs(p, w.split)],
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
        step("thalweg.basins.study.figures:figures", reads=basin_scores("unseen", "flow_unseen")),
    output:
        **figures("basins", "hydrographs", "calibration", "sources", "uncertainty"),
    log:
        "{root}logs/basins/figures.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as basins_export with:
    input:
        step(
            "thalweg.basins.saved:export",
            reads=lambda p, w: {
                "basins": BASINS,
                "inverse": INFERENCE.replace("{split}", "all"),
                "members": members_of(p, w),
                "flows": FLOWS,
            },
        ),
    output:
        update("{root}results/models/basins/exported.safetensors"),
    log:
        "{root}logs/basins/export.log",
    resources:
        **needs(mb=1000, minutes=5),


basins_results = lambda root: expand(
    rules.basins_tables.output + rules.basins_figures.output + rules.basins_export.output, root=root
)
