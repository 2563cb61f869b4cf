"""Two ways to maximise a function on the unit cube without its gradient."""

from collections.abc import Callable

import numpy as np

Objective = Callable[[np.ndarray], float]

FIRST_STRIDE, LAST_STRIDE = 1 / 8, 1 / 256


def compass(objective: Objective, start: np.ndarray) -> np.ndarray:
    """Step along each axis in turn, and halve the stride when no step helps."""
    best, value, stride = start, objective(start), FIRST_STRIDE
    while stride >= LAST_STRIDE:
        before = value
        for axis in np.eye(len(start)):
            for direction in (axis, -axis):
                trial = np.clip(best + stride * direction, 0, 1)
                if (trial != best).any() and (found := objective(trial)) > value:
                    best, value = trial, found
                    break
        if value - before < 1e-5:
            stride /= 2
    return best


def tpe(objective: Objective, start: np.ndarray, trials: int, seed: int, block: int) -> np.ndarray:
    """Optuna's tree-structured Parzen estimator, on `block` axes at a time and the last first.
    On six at once, a hundred trials seldom beat the start."""
    import optuna  # slow to import

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    best = {f"x{i}": x for i, x in enumerate(start.tolist())}

    def tried(trial: optuna.Trial) -> float:
        moved = {name: trial.suggest_float(name, 0, 1) for name in names}
        return objective(np.array(list((best | moved).values())))

    for first in reversed(range(0, len(start), block)):
        names = list(best)[first : first + block]
        sampler = optuna.samplers.TPESampler(seed=seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.enqueue_trial({name: best[name] for name in names})
        study.optimize(tried, trials)
        best |= study.best_params
    return np.array(list(best.values()))
