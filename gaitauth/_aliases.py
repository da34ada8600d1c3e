"""`import firmware_sim.x` gives the module `gaitauth.firmware_sim.x`, and likewise for `export`.

Left to itself, Python would run the folder's files once under each name, and so make every class twice.
"""

import sys
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType


class Alias(Loader):
    """The finder and loader of one top-level folder's modules."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        self.exec_module(sys.modules[self._folder])

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        # `python -m` needs the source of a `__main__`, which Python's own finder supplies.
        if not name.startswith(f"{self._folder}.") or name.endswith(".__main__"):
            return None
        spec = find_spec(f"gaitauth.{name}")
        return spec and ModuleSpec(name, self, is_package=spec.submodule_search_locations is not None)

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(f"gaitauth.{module.__name__}")
