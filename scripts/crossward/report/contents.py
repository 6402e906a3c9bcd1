"""The report's sections, found by what their modules define.

A section has an `ORDER` and `build(results)`. It may add lines to each memo on the first screen
with `answers(results, audit, verdict)`. The other modules there hold parts of sections.
"""

import pkgutil
from importlib import import_module

from crossward.report import sections

_MODULES = pkgutil.iter_modules(sections.__path__, f"{sections.__name__}.")
SECTIONS = sorted(
    (module for found in _MODULES if hasattr(module := import_module(found.name), "ORDER")),
    key=lambda module: module.ORDER,
)
