"""The modpods package's side of runoff.py. It runs in an environment of its own."""

import json
import sys
import time

import modpods
import numpy as np
import pandas as pd

request = json.load(sys.stdin)
train, test = (pd.DataFrame(request[period])[["flow", "rain"]] for period in ("train", "test"))

start = time.process_time()
# The paper's largest model: third order, up to two kernels, with the stability bound.
models = modpods.delay_io_train(
    train, ["flow"], ["rain"], windup_timesteps=30, max_transforms=2, bibo_stable=True, seed=0
)
fitted = time.process_time()
flow = modpods.delay_io_predict(models, test, num_transforms=max(models))["prediction"]
print(json.dumps([fitted - start, time.process_time() - fitted, np.ravel(flow).tolist()]))
