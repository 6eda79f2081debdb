"""Checks a pass's options against the keyword-only parameters of its function."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

from nm_core.diagnostics import error, phrase, suggestion
from nm_core.plugins.loading import blaming, load
from nm_core.plugins.passes import Pass
from nm_core.source import Span


def parameters_of(step: Pass) -> dict[str, inspect.Parameter]:
    """The options that a pass takes. This imports its function."""
    with blaming(step):
        function = load(step.run)
        signature = inspect.signature(function)
        if any(p.kind is p.KEYWORD_ONLY for p in signature.parameters.values()):
            # A name that is imported only for type checkers leaves the options untyped.
            with suppress(NameError):
                signature = inspect.signature(function, eval_str=True)
    return {
        name: parameter
        for name, parameter in signature.parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and name not in ("context", *step.requires)
    }


def typed_options(step: Pass, places: Mapping[str, Span]) -> dict[str, object]:
    """The pass's options, each converted to its parameter's type."""
    parameters = parameters_of(step)
    typed = {}
    for name, value in step.options.items():
        span = places.get(f"{step.name}.{name}")
        if name not in parameters:
            known = phrase("plugin.options-are", known=", ".join(parameters))
            raise error(
                "plugin.unknown-option",
                span,
                step=step.title,
                name=name,
                suggestion=suggestion(name, parameters),
                known=known if parameters else phrase("plugin.no-options"),
            )
        try:
            typed[name] = _converted(value, _type_of(parameters[name]))
        except msgspec.ValidationError as failure:
            raise error(
                "plugin.option-type", span, step=step.title, name=name, reason=failure
            ) from None
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in typed:
            raise error("plugin.option-missing", step=step.title, pass_name=step.name, name=name)
    return typed


def _type_of(parameter: inspect.Parameter) -> Any:
    if parameter.annotation is not parameter.empty and not isinstance(parameter.annotation, str):
        return parameter.annotation
    return type(parameter.default) if isinstance(parameter.default, int | float | str) else Any


def _converted(value: object, kind: Any) -> object:
    try:
        return msgspec.convert(value, kind, strict=not isinstance(value, str))
    except msgspec.ValidationError:
        # A flag gives only text, so a list or a table is written in it as JSON.
        if isinstance(value, str):
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(value, type=kind)
        raise
