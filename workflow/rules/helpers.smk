from thalweg.pipeline import cluster
from thalweg.report.names import PAST_YEARS

GPU_RESOURCES = cluster.gpu_resources(workflow.is_main_process, workflow.workdir_init)


def needs(mb, minutes, gpu=False):
    """What a job asks of a cluster: about twice what it took on the public data on one core, and
    five minutes at least. One that can use a `gpu` gets it where the profile has one."""
    return cluster.resources(mb, minutes, GPU_RESOURCES if gpu else {})


def tables(folder, *names, formats=("csv", "md", "tex")):
    """Outputs for each table in each format."""
    files = (f"{name}.{suffix}" for name in names for suffix in formats)
    return {file: update(f"{{root}}results/tables/{folder}/{file}") for file in files}


def figures(folder, *names):
    return {name: update(f"{{root}}results/figures/{folder}/{name}.png") for name in names}


def all_results():
    """All that params.yaml asks for. Other tables and figures of ours are left over."""
    studies = {root: of_studies(RESULTS, root) for root in PARAMETERS}
    return flatten([[*files, REPORT.format(root=root)] for root, files in studies.items() if files])


# The steps of a small forward network, which depend on its source of attributes.
def small_training(p, w):
    settings = {"run": int(w.run), "small": p.basins.small}
    if w.model in VARIANTS:
        return (
            "thalweg.basins.study.paper_steps:train_small",
            {"basins": BASINS, "weights": INVERSE.replace("{split}", "unseen")},
            settings | {"model": w.model, "inverse": p.basins.inverse},
        )
    return (
        "thalweg.basins.study.reference_steps:train_small",
        {"basins": BASINS, **default_source(w)},
        settings | {"source": w.model},
    )


def small_simulation(p, w):
    periods, settings = {"training": BASINS, "test": TEST_BASINS}, {"samples": p.basins.samples}
    if w.model in VARIANTS:
        return "thalweg.basins.study.paper_steps:simulate", periods | {"file": PAPER_MODEL}, settings
    return (
        "thalweg.basins.study.reference_steps:simulate",
        periods | {"members": each_run(p, w, SMALL_NETWORK), **default_source(w)},
        settings | {"source": w.model, "draws": p.basins.draws},
    )


def scoring_products(p, w):
    steps, settings = "thalweg.basins.study.products", {"samples": p.basins.samples}
    if w.name == "attributes_daymet":
        reads = {"basins": BASINS, "sample": INGESTED_DAYMET}
        return f"{steps}:score_sample", reads, settings | {"train": p.basins.train}
    reads = {"basins": BASINS, "weights": INFERENCE.replace("{split}", "unseen")}
    view = "second" if w.name == "attributes_era5" else "first"
    return f"{steps}:score_view", reads, settings | {"view": view}


def scoring_elsewhere(p, w):
    place, steps = w.name.removeprefix("flow_"), "thalweg.basins.study.elsewhere"
    if place != "daymet":
        gauges = INGESTED_RIVERS.replace("{data}", place)
        return f"{steps}:score_rivers", {"gauges": gauges, "file": EXPORTED}, {}
    periods = {"train": p.basins.train, "test": p.basins.test}
    return f"{steps}:score_basins", {"basins": INGESTED_DAYMET, "file": EXPORTED}, periods


HINDCAST = "{root}results/samples/{study}/hindcasts/{data}.scores.json"


def hindcast_files(p, w, study):
    names = getattr(p, study).hindcasts()
    return {"hindcasts": expand(HINDCAST, root=w.root, study=study, data=names)}


def hindcasting_gauges(p, w):
    data = w.data if w.data in p.runoff.data else w.data.removesuffix(PAST_YEARS)
    entry = p.runoff.data[data]
    settings = {"train": entry.train, "test": entry.test, "leads": entry.leads}
    settings["every"] = None if data == w.data else entry.past_years_every
    return "thalweg.runoff.study.forecasts:hindcast", gauge_models(p, w, data), settings
