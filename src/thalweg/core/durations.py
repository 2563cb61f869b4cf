"""Lengths of time."""

import pandas as pd

HOUR = pd.Timedelta(hours=1)
DAY = pd.Timedelta(days=1)
YEAR = pd.Timedelta(days=365.25)
