"""Assertions for the tests of those who use N/M, and conformance suites for plugins."""

from importlib import import_module
from typing import TYPE_CHECKING

from nm_core.testing.oracles import assert_oracle

__all__ = ["BackendSuite", "ExporterSuite", "PassSuite", "assert_oracle", "assert_rewrites"]

if TYPE_CHECKING:
    from nm_core.testing.backends import BackendSuite
    from nm_core.testing.exporters import ExporterSuite
    from nm_core.testing.passes import PassSuite, assert_rewrites
else:
    # These need pytest, which `assert_oracle` does not.
    _ON_DEMAND = {
        "BackendSuite": "backends",
        "ExporterSuite": "exporters",
        "PassSuite": "passes",
        "assert_rewrites": "passes",
    }

    def __getattr__(name: str) -> object:
        if name not in _ON_DEMAND:
            raise AttributeError(f"module 'nm_core.testing' has no attribute {name!r}")
        return getattr(import_module(f"nm_core.testing.{_ON_DEMAND[name]}"), name)
