from .api import Model as Model
from .api import UnusualBasinWarning as UnusualBasinWarning
from .api import check as check
from .api import fit as fit
from .api import load as load
