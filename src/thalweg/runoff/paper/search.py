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


def tpe(objective: Objective, start: np.ndarray, trials: int, seed: int) -> np.ndarray:
    """Optuna's tree-structured Parzen estimator."""
    import optuna  # slow to import

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    names = [f"x{i}" for i in range(len(start))]
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(dict(zip(names, start.tolist(), strict=True)))
    study.optimize(lambda t: objective(np.array([t.suggest_float(n, 0, 1) for n in names])), trials)
    return np.array([study.best_params[name] for name in names])
