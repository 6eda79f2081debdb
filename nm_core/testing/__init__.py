"""Assertions for the tests of those who use N/M."""

from nm_core.testing.oracles import assert_oracle

__all__ = ["assert_oracle"]
