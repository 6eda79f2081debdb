"""The N/M parser. It keeps comments and spans, and recovers from errors."""

from nm_passes.parse.nm import syntax
from nm_passes.parse.nm.cursor import DEFINITION_KINDS, KEYWORDS, NOT_NAMES, RESERVED, canonical
from nm_passes.parse.nm.declarations import parse_expression, parse_file
from nm_passes.parse.nm.expressions import COMPARISONS, TYPE_SIZES
from nm_passes.parse.nm.tokens import Tokens, tokenize, tokens_of

__all__ = [
    "COMPARISONS",
    "DEFINITION_KINDS",
    "KEYWORDS",
    "NOT_NAMES",
    "RESERVED",
    "TYPE_SIZES",
    "Tokens",
    "canonical",
    "parse_expression",
    "parse_file",
    "syntax",
    "tokenize",
    "tokens_of",
]
