"""neuralhydrology's side of forward.py: its standard LSTM, with its flows after each epoch."""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import torch
from neuralhydrology.evaluation import get_tester
from neuralhydrology.training.basetrainer import BaseTrainer
from neuralhydrology.utils.config import Config

FLOW = "QObs(mm/d)"

torch.set_flush_denormal(True)  # as thalweg does; without it, long sequences are slower
request = json.load(sys.stdin)
finished = []


class TimedTrainer(BaseTrainer):
    def _train_epoch(self, epoch):
        start = time.process_time()
        super()._train_epoch(epoch)
        finished.append(time.process_time() - start + (finished[-1] if finished else 0))


with tempfile.TemporaryDirectory() as folder:
    listed = Path(folder, "basins.txt")
    listed.write_text("\n".join(request["basins"]))
    periods = {
        f"{period}_{end}_date": f"{pd.Timestamp(day):%d/%m/%Y}"
        for period, days in request["periods"].items()
        for end, day in zip(("start", "end"), days, strict=True)
    }
    # The recipe of Kratzert et al. (2019), with a higher rate that suits so short a training.
    config = Config(
        {
            **periods,
            "experiment_name": "peer",
            "run_dir": folder,
            "train_basin_file": str(listed),
            "test_basin_file": str(listed),
            "dataset": "camels_us",
            "data_dir": request["camels"],
            "forcings": ["maurer_extended"],
            "dynamic_inputs": ["prcp(mm/day)", "srad(W/m2)", "tmax(C)", "tmin(C)", "vp(Pa)"],
            "static_attributes": request["attributes"],
            "target_variables": [FLOW],
            "clip_targets_to_zero": [FLOW],
            "model": "cudalstm",
            "head": "regression",
            "hidden_size": request["units"],
            "initial_forget_bias": 3,
            "output_dropout": 0.4,
            "seq_length": 365,
            "predict_last_n": 1,
            "loss": "NSE",
            "optimizer": "Adam",
            "learning_rate": {0: 0.01, 2 * request["epochs"] // 3: 0.002},
            "clip_gradient_norm": 1,
            "batch_size": 256,
            "epochs": request["epochs"],
            "device": "cpu",
            "num_workers": 0,
            "log_tensorboard": False,
            "verbose": 0,
            "seed": 1,
        }
    )
    trainer = TimedTrainer(config)
    trainer.initialize_training()
    trainer.train_and_validate()
    tester, replies = get_tester(config, config.run_dir, "test", init_model=True), []
    for epoch, seconds in enumerate(finished, 1):
        results = tester.evaluate(epoch, save_results=False, metrics=["NSE"])
        flows = [results[basin]["1D"]["xr"][f"{FLOW}_sim"] for basin in request["basins"]]
        clipped = [flow.values.ravel().clip(0).tolist() for flow in flows]
        replies.append([epoch * len(trainer.loader), seconds, clipped])
print(json.dumps(replies))
