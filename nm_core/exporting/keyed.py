"""Python modules for frameworks that name each measurement, and condition one gate at a time."""

from typing import ClassVar

from nm_core.exporting.driver import Lowered
from nm_core.exporting.layout import BitRegister
from nm_core.exporting.measurements import measuring_outside_branches, split_final_measurements
from nm_core.exporting.python import ModuleWriter


class KeyedWriter(ModuleWriter):
    has_conditional_reset: ClassVar[bool]

    def __init__(self, lowered: Lowered) -> None:
        super().__init__(lowered)
        self.final: dict[int, int] | None = None
        """The wire of each bit, if all measurements come last. They are then not in the body."""
        if split := split_final_measurements(self.main):
            self.main, self.final = split
            return
        resets_too = not self.has_conditional_reset
        self.main = measuring_outside_branches(self.main, self.framework, resets_too)
        if self.main.width > lowered.main.routine.width:
            what = "measure or reset" if resets_too else "measure"
            self.remarks[f"{self.framework} cannot {what} in a branch, so an extra qubit,"] = None
            self.remarks["the last, does. A bit whose branch is not taken reads 0."] = None

    def keys(self, bits: list[BitRegister]) -> list[str]:
        """Lines that make each register a list of the keys of its measurements."""
        if self.final is not None and not self.main.budget.conditions:
            return []
        return [f'{r.name} = [f"{r.name}[{{i}}]" for i in range({len(r.bits)})]' for r in bits]
