"""Programs built straight from IR, and checks of counts against a known distribution."""

import math

import nm_core as nm
from nm_core.ir import Entry, Gate, Measure, Module, Routine, bit_string
from nm_core.plugins.backend import Job
from nm_core.profiles import FULL


def gate(name, *wires, angles=()):
    """A one-qubit gate on the last wire, under the others as controls."""
    return Gate(name, wires[-1:], wires[:-1], angles)


def entry_of(width, body, bits=0, **fields):
    return Entry("main", Routine("main", width, tuple(body), bit_count=bits), **fields)


def program_of(width, body, bits=0, profile="full", **fields):
    module = Module(main=entry_of(width, body, bits, **fields))
    return nm.compile(module, profile=profile)


def measuring(width, body, wires=None, profile="full"):
    """A program that ends by measuring some wires, or all, and returns their bits."""
    wires = tuple(range(width) if wires is None else wires)
    bits = tuple(range(len(wires)))
    body = (*body, Measure(wires, bits))
    return program_of(width, body, len(bits), profile, result=bit_string(bits))


def job_of(width, body=(), **fields):
    settings = {"shots": 1024, "profile": FULL, "memory": 1 << 32, **fields}
    return Job(entry=entry_of(width, body), **settings)


def assert_distributed(counts, expected):
    """Every count lies within five standard deviations, and impossible keys never come."""
    shots = sum(counts.values())
    for key in {*counts, *expected}:
        p = expected.get(key, 0)
        slack = 5 * math.sqrt(max(shots * p * (1 - p), 0)) + (p > 1e-12)
        assert abs(counts.get(key, 0) - shots * p) <= slack, (key, counts.get(key), shots * p)
