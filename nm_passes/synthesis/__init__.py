"""Writes the N/M source of an oracle from what it should compute, and proves it."""

from nm_passes.synthesis.oracles import Synthesis, synthesise, synthesise_cnf, synthesise_table

__all__ = ["Synthesis", "synthesise", "synthesise_cnf", "synthesise_table"]
