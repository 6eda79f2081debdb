"""The language server's operations in the worker. They import none of the protocol's types."""

OPERATIONS = {name: f"{__name__}.operations:{name}" for name in ("analyse", "describe")}
