from .api import Model as Model
from .api import fit as fit
from .api import load as load
from .paper.monotone import MonotoneLSTM as MonotoneLSTM
from .stratification import thermocline as thermocline
