"""The promise `injective`: no two inputs give the same output."""

import nm_core as nm

NM_API = 1


@nm.hookimpl
def nm_precondition() -> list[nm.Promise]:
    return [nm.Promise(name="injective", check="nm_injective.collisions:check")]
