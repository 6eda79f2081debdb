"""The grammar file, run by Lark, accepts and rejects the same programs as our parser."""

import random
from collections import defaultdict
from pathlib import Path

import pytest
from lark import Lark, UnexpectedInput
from lark.lexer import PatternRE

import nm_core as nm
from nm_core.features import FEATURES
from nm_core.profiles import FULL
from nm_passes.parse.nm import parse_file

ROOT = Path(__file__).parents[2]
GRAMMAR = (ROOT / "docs/grammar.lark").read_text()
SAMPLES = {
    "NAME": ["q", "N", "f", "çıktı"],
    "WORD": ["lib", "in"],
    "NUMBER": ["1", "0x1e", "2.5", "1e-3"],
    "VERSION": ["0.2", "1.2.3"],
    "STRING": ['"01"'],
}


def whole_tokens(terminal):
    """Lark's scannerless mode would otherwise read `letq` as two words, and `**` as two signs."""
    text = terminal.pattern.to_regexp()
    if terminal.name not in IGNORED:
        terminal.pattern = PatternRE(rf"(?<!\S)(?:{text})(?!\S)")


PLAIN = Lark(GRAMMAR, lexer="dynamic")
IGNORED = set(PLAIN.ignore_tokens)
SPACED = Lark(GRAMMAR, lexer="dynamic", edit_terminals=whole_tokens)
WORDS = {
    t.name: SAMPLES.get(t.name, [t.pattern.value]) for t in PLAIN.terminals if t.name not in IGNORED
}
EXPANSIONS = defaultdict(list)
for rule in PLAIN.rules:
    EXPANSIONS[rule.origin.name].append([symbol.name for symbol in rule.expansion])


def shortest_lengths():
    lengths = defaultdict(lambda: 10**6, dict.fromkeys(WORDS, 1))
    for _ in range(30):
        for name, options in EXPANSIONS.items():
            lengths[name] = min(sum(lengths[part] for part in option) for option in options)
    return lengths


SHORTEST = shortest_lengths()


def generate(rng, name, room):
    """Tokens that the grammar derives from a name, about `room` more than the fewest."""
    if name in WORDS:
        return [rng.choice(WORDS[name])]
    sizes = [
        (option, sum(map(SHORTEST.get, option)) - SHORTEST[name]) for option in EXPANSIONS[name]
    ]
    fitting = [(option, extra) for option, extra in sizes if extra <= room]
    option, extra = rng.choices(fitting, [1 if extra else 2 for _, extra in fitting])[0]
    lucky = rng.choice([i for i, part in enumerate(option) if part not in WORDS] or [0])
    return [
        token
        for i, part in enumerate(option)
        for token in generate(rng, part, (room - extra) // (1 if i == lucky else 3))
    ]


def program(rng):
    if rng.random() < 0.5:
        return generate(rng, "declaration", 14)
    return ["fn", "f", "(", ")", "{", *generate(rng, "statement", 14), "}"]


def damaged(rng, tokens):
    place = rng.randrange(len(tokens))
    stranger = rng.choice(rng.choice(list(WORDS.values())))
    middle = rng.choice([[], [stranger], [stranger, tokens[place]], [tokens[place]] * 2])
    return [*tokens[:place], *middle, *tokens[place + 1 :]]


def lark_accepts(text, parser=SPACED):
    try:
        parser.parse(text)
    except UnexpectedInput:
        return False
    return True


def we_accept(text):
    found = []
    parse_file(nm.Source(text), frozenset(FEATURES), FULL, found.append)
    # Whether a bare range is clear depends on where it stands, which is no matter of grammar.
    return all(diagnostic.code == "NM-SYNTAX-003" for diagnostic in found)


@pytest.mark.parametrize("seed", range(8))
def test_generated_and_damaged_programs(seed):
    rng = random.Random(seed)
    programs = [program(rng) for _ in range(40)]
    assert [text for text in map(" ".join, programs) if not we_accept(text)] == []
    texts = [" ".join(damaged(rng, tokens)) for tokens in programs]
    verdicts = {text: lark_accepts(text) for text in texts}
    assert [text for text in texts if we_accept(text) != verdicts[text]] == []
    assert sum(verdicts.values()) < 20


@pytest.mark.parametrize("name", ["grover", "adapter_search"])
def test_the_examples_follow_the_grammar(name):
    assert lark_accepts((ROOT / f"examples/{name}.nm").read_text(), PLAIN)
