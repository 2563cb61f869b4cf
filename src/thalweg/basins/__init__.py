"""Basin attributes from weather and flow, and flow from them: `fit`, `load`, `check`, `Model`."""

import lazy_loader

# The names are listed in __init__.pyi. Importing them here would make plots part of the code
# that every workflow step depends on.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
