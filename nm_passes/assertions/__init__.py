"""Runs a program's `test` blocks."""

from nm_passes.assertions.junit import junit_xml
from nm_passes.assertions.running import Outcome, run_test, tests_of

__all__ = ["Outcome", "junit_xml", "run_test", "tests_of"]
