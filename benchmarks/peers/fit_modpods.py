"""The modpods package's side of runoff.py. It runs in an environment of its own."""

import json
import signal
import sys
import time

import modpods
import numpy as np
import pandas as pd

SPIN_UP = 269  # days, as in its authors' runs on CAMELS-US
ITERATIONS = 25  # as in its CAMELS-US example: 100 trials, where the default has 200
PATIENCE = 60  # CPU seconds; its solver can run on for many minutes

request = json.load(sys.stdin)
train, test = (pd.DataFrame(request[period]) for period in ("train", "test"))


def give_up(*_):
    print(json.dumps([PATIENCE, np.nan, [np.nan] * len(test)]))
    sys.exit()


signal.signal(signal.SIGPROF, give_up)
signal.setitimer(signal.ITIMER_PROF, PATIENCE)
start = time.process_time()
models = modpods.delay_io_train(
    train,
    ["flow"],
    ["water"],
    windup_timesteps=SPIN_UP,
    poly_order=request["order"],
    max_transforms=request["kernels"],
    max_iter=ITERATIONS,
    bibo_stable=True,
    seed=0,
)
fitted = time.process_time()
flow = modpods.delay_io_predict(models, test, num_transforms=max(models))["prediction"]
signal.setitimer(signal.ITIMER_PROF, 0)
print(json.dumps([fitted - start, time.process_time() - fitted, np.ravel(flow).tolist()]))
