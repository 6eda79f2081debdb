"""`python -m nm_passes.packages.pins` pins the standard library as it now stands."""

from nm_core.files import write_files
from nm_passes.packages.lock import lock_text
from nm_passes.packages.resolve import PINS, STANDARD_LIBRARY, identities_in, read_standard


def current_pins() -> str:
    names = (identity.partition("@") for identity in identities_in(STANDARD_LIBRARY))
    packages = (read_standard(STANDARD_LIBRARY, name, version) for name, _, version in names)
    return lock_text({package.identity: package.integrity for package in packages})


if __name__ == "__main__":
    write_files({PINS: current_pins()})
