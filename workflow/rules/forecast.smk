# Hindcasts of the default models, and forecasts from the end of each record.
gauge_models = lambda p, w, data: {
    "gauges": INGESTED_GAUGES.replace("{data}", data),
    "parts": expand(
        RUNOFF_MODELS, root=w.root, data=data, model="thalweg", part=range(p.runoff.data[data].jobs)
    ),
}
lake_model = lambda p, w: {"lake": INGESTED_LAKE, "saved": lake_default(p, w)}
basins_model = lambda p, w: {
    "training": BASINS,
    "test": TEST_BASINS,
    "embedded": EMBEDDED,
    "file": model_of(flow_sets(p)["flow"][0]),
}


wildcard_constraints:
    study="lake|runoff|basins",


localrules:
    hindcast_exhibits,


use rule run_step as runoff_hindcast with:
    input:
        step_from(hindcasting_gauges),
    output:
        update(HINDCAST.replace("{study}", "runoff")),
    log:
        "{root}logs/runoff/hindcast/{data}.log",
    resources:
        **needs(mb=1500, minutes=10),


use rule run_step as lake_hindcast with:
    input:
        step(
            "thalweg.lake.study.forecasts:hindcast",
            reads=lake_model,
            settings=lambda p, w: {**lake_split(p, w), "leads": p.lake.lakes[w.lake].leads},
        ),
    output:
        update(HINDCAST.replace("{study}", "lake").replace("{data}", "{lake}")),
    log:
        "{root}logs/lake/hindcast/{lake}.log",
    resources:
        **needs(mb=1500, minutes=5),


use rule run_step as basins_hindcast with:
    input:
        step(
            "thalweg.basins.study.forecasts:hindcast",
            reads=basins_model,
            settings=lambda p, w: {"leads": p.basins.leads},
        ),
    output:
        update(HINDCAST.replace("{study}", "basins").replace("{data}", "flow")),
    log:
        "{root}logs/basins/hindcast.log",
    resources:
        **needs(mb=2500, minutes=30, gpu=True),


use rule run_step as hindcast_exhibits with:
    input:
        step(
            "thalweg.report.leads:exhibits",
            reads=lambda p, w: hindcast_files(p, w, w.study),
            settings=lambda p, w: {"names": getattr(p, w.study).hindcasts()},
        ),
    output:
        **tables("{study}", "forecast"),
        **figures("{study}", "leads"),
    log:
        "{root}logs/{study}/hindcast_exhibits.log",
    resources:
        **needs(mb=500, minutes=5),


use rule run_step as runoff_forecast with:
    input:
        step(
            "thalweg.runoff.study.forecasts:from_the_end",
            reads=lambda p, w: gauge_models(p, w, w.data),
        ),
    output:
        update("{root}results/forecasts/runoff/{data}.csv"),
    log:
        "{root}logs/runoff/forecast/{data}.log",
    resources:
        **needs(mb=1500, minutes=10),


use rule run_step as lake_forecast with:
    input:
        step("thalweg.lake.study.forecasts:from_the_end", reads=lake_model),
    output:
        update("{root}results/forecasts/lake/{lake}.csv"),
    log:
        "{root}logs/lake/forecast/{lake}.log",
    resources:
        **needs(mb=1500, minutes=5),


use rule run_step as basins_forecast with:
    input:
        step("thalweg.basins.study.forecasts:from_the_end", reads=basins_model),
    output:
        update("{root}results/forecasts/basins/flow.csv"),
    log:
        "{root}logs/basins/forecast.log",
    resources:
        **needs(mb=2500, minutes=30, gpu=True),


hindcast_results = lambda root, study: expand(
    rules.hindcast_exhibits.output * bool(getattr(PARAMETERS[root], study).hindcasts()),
    root=root,
    study=study,
)
