"""A fact as text for people."""

from collections.abc import Mapping
from pprint import pformat

from nm_core.ir import Module
from nm_core.ir_text.printing import format_ir
from nm_core.source import Source
from nm_core.verdicts import Proof


def fact_text(fact: object) -> str:
    if isinstance(fact, Module):
        return format_ir(fact)
    if isinstance(fact, Source):
        return fact.text
    if isinstance(fact, Mapping):
        fact = {key: v.to_json() if isinstance(v, Proof) else v for key, v in fact.items()}
    return pformat(fact, width=100, sort_dicts=False) + "\n"
