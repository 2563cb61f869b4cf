# The default's forward networks, and the flows that they give.
EMBEDDED_PART = "{root}results/models/basins/parts/embedded/{part}.nc"
REGIONALISED = "{root}results/models/basins/parts/default/{ensemble}/embedded.nc"
MEMBER = "{root}results/models/basins/parts/default/{ensemble}/{run}.safetensors"
ENSEMBLE = "{root}results/models/basins/default/{ensemble}.safetensors"
FLOWS = "{root}results/samples/basins/{name}/thalweg.nc"

# Each data set's ensemble and view of the basins. Other basins than CAMELS-US have two.
FLOW_SETS = {"flow": ("all", "first"), "flow_ungauged": ("unseen", "first_ungauged")}
CAMELS_FLOW_SETS = FLOW_SETS | {
    "flow": ("benchmark", "first"),
    "flow_two_products": ("all", "both"),
    "flow_era5": ("all", "second"),
}
ELSEWHERE = ["flow_daymet", "flow_france", "flow_australia"]


wildcard_constraints:
    ensemble="all|unseen|benchmark",


flow_sets = lambda p: CAMELS_FLOW_SETS if is_published(p) else FLOW_SETS
flow_names = lambda p: [*flow_sets(p), *ELSEWHERE * is_published(p)]
model_of = lambda ensemble: (
    EXPORTED if ensemble == "all" else ENSEMBLE.replace("{ensemble}", ensemble)
)
forward_of = lambda p, ensemble: {
    "all": p.basins.default,
    "benchmark": p.basins.benchmark,
    "unseen": p.basins.default.model_copy(update={"twin": 0}),  # nothing forecasts with it
}[ensemble]
members_of = lambda p, ensemble: range(p.basins.members)[
    : p.basins.unseen_members if ensemble == "unseen" else None
]
embedded_for = lambda p, ensemble: (
    REGIONALISED.replace("{ensemble}", ensemble) if forward_of(p, ensemble).ungauged else EMBEDDED
)
exporting = lambda choose: step(
    "thalweg.basins.study.ensembles:export",
    reads=lambda p, w: {
        "basins": BASINS,
        "embedded": embedded_for(p, choose(w)),
        "inverse": INFERENCE.replace("{split}", "unseen" if choose(w) == "unseen" else "all"),
        "members": expand(MEMBER, root=w.root, ensemble=choose(w), run=members_of(p, choose(w))),
    },
    settings=lambda p, w: {"ensemble": choose(w), "settings": forward_of(p, choose(w))},
)


use rule run_step as basins_embed with:
    input:
        step(
            "thalweg.basins.study.ensembles:embed_part",
            reads={"basins": BASINS},
            settings=lambda p, w: {"part": int(w.part), "parts": p.basins.jobs},
        ),
    output:
        update(EMBEDDED_PART),
    log:
        "{root}logs/basins/embed/{part}.log",
    resources:
        **needs(mb=1500, minutes=10),
    priority: 1  # the longest jobs wait for it


use rule run_step as basins_join_embedded with:
    input:
        step(
            "thalweg.basins.default.embedding:of_all",
            reads=lambda p, w: {
                "parts": expand(EMBEDDED_PART, root=w.root, part=range(p.basins.jobs))
            },
        ),
    output:
        update(EMBEDDED),
    log:
        "{root}logs/basins/join_embedded.log",
    resources:
        **needs(mb=1000, minutes=5),
    priority: 1


use rule run_step as basins_regionalise with:
    input:
        step(
            "thalweg.basins.study.ensembles:regionalise",
            reads={"basins": BASINS, "embedded": EMBEDDED},
            settings=lambda p, w: {"ensemble": w.ensemble},
        ),
    output:
        update(REGIONALISED),
    log:
        "{root}logs/basins/regionalise/{ensemble}.log",
    resources:
        **needs(mb=1500, minutes=5),
    priority: 1


use rule run_step as basins_train_default with:
    input:
        step(
            "thalweg.basins.study.ensembles:train",
            reads=lambda p, w: {"basins": BASINS, "embedded": embedded_for(p, w.ensemble)},
            settings=lambda p, w: {
                "ensemble": w.ensemble,
                "member": int(w.run),
                "settings": forward_of(p, w.ensemble),
            },
        ),
    output:
        update(MEMBER),
    log:
        "{root}logs/basins/train_default/{ensemble}/{run}.log",
    resources:
        **needs(mb=4000, minutes=20, gpu=True),
    priority: 1  # the longest jobs start first


use rule run_step as basins_export with:
    input:
        exporting(lambda w: "all"),
    output:
        update(EXPORTED),
    log:
        "{root}logs/basins/export.log",
    resources:
        **needs(mb=1500, minutes=5),


use rule run_step as basins_export_other with:
    input:
        exporting(lambda w: w.ensemble),
    output:
        update(ENSEMBLE),
    log:
        "{root}logs/basins/export/{ensemble}.log",
    resources:
        **needs(mb=1500, minutes=5),


use rule run_step as basins_sample_default with:
    input:
        step(
            "thalweg.basins.study.ensembles:simulate",
            reads=lambda p, w: {
                "training": BASINS,
                "test": TEST_BASINS,
                "embedded": EMBEDDED,
                "file": model_of(flow_sets(p)[w.name][0]),
            },
            settings=lambda p, w: {"view": flow_sets(p)[w.name][1], "samples": p.basins.samples},
        ),
    output:
        update(FLOWS),
    log:
        "{root}logs/basins/sample_default/{name}.log",
    resources:
        **needs(mb=2500, minutes=15, gpu=True),
    wildcard_constraints:
        name="|".join(CAMELS_FLOW_SETS),


use rule run_step as basins_score_flows with:
    input:
        step(
            "thalweg.basins.study.scores:score_flows",
            reads=lambda p, w: {
                "test": TEST_BASINS,
                "summaries": (
                    expand(UNSEEN_FLOWS, root=w.root, model=ATTRIBUTE_SOURCES)
                    if w.name == "flow_unseen"
                    else [FLOWS]
                ),
            },
            settings=lambda p, w: {
                "models": ATTRIBUTE_SOURCES if w.name == "flow_unseen" else ["thalweg"]
            },
        ),
    output:
        update(BASIN_SCORES),
    log:
        "{root}logs/basins/score/{name}.log",
    resources:
        **needs(mb=1000, minutes=5),
    wildcard_constraints:
        name="|".join([*CAMELS_FLOW_SETS, "flow_unseen"]),


use rule run_step as basins_score_elsewhere with:
    input:
        step_from(scoring_elsewhere),
    output:
        update(BASIN_SCORES),
    log:
        "{root}logs/basins/score/{name}.log",
    resources:
        **needs(mb=1000, minutes=5),
    wildcard_constraints:
        name="|".join(ELSEWHERE),
