"""Tables 1 and 2 of Daw et al. (2020): mean ± standard deviation over ten runs."""

FRACTION = 40
METRICS = {
    "rmse_sample": "RMSE per sample (°C)",
    "rmse": "RMSE of the mean (°C)",
    "inconsistency_sample": "Inconsistency per sample",
    "inconsistency": "Inconsistency of the mean",
}
SCORES = {
    ("mendota", "lstm"): ["2.25 ± 0.14", "1.63 ± 0.08", "0.32 ± 0.03", "0.10 ± 0.02"],
    ("mendota", "pgl"): ["2.30 ± 0.12", "1.62 ± 0.10", "0.34 ± 0.02", "0.12 ± 0.02"],
    ("mendota", "pga"): ["2.09 ± 0.18", "1.63 ± 0.04", "0.01 ± 0.01", "0.00 ± 0.00"],
    ("fcr", "lstm"): ["2.96 ± 0.22", "2.27 ± 0.17", "0.28 ± 0.02", "0.07 ± 0.03"],
    ("fcr", "pgl"): ["2.84 ± 0.16", "2.12 ± 0.13", "0.27 ± 0.02", "0.08 ± 0.03"],
    ("fcr", "pga"): ["2.19 ± 0.21", "1.88 ± 0.12", "0.00 ± 0.01", "0.00 ± 0.00"],
}
