"""Check, sign and verify packages."""

from pathlib import Path
from typing import Annotated

import typer

from nm_core.options import Settings
from nm_passes.packages.checking import check_package, open_package
from nm_passes.packages.package import Package
from nm_tools.cli.views.proofs import print_proofs
from nm_tools.report import Report, program_report

Folder = Annotated[Path, typer.Argument(metavar="[FOLDER]", help="The folder of package.toml.")]


def check(settings: Settings, folder: Folder = Path()) -> Report:
    """Check a package's manifest and licence, compile it and prove its oracles.

    Example: nm package check packages/acme.adders/1.2.3 --experimental
    """
    package, program = check_package(folder, **settings)

    def show() -> None:
        print_proofs(program)
        print(f"{package.identity} ({package.license}): ok  {package.integrity}")

    return program_report(program, lambda: Report(fields=_fields(package), show=show))


def keygen(
    settings: Settings, file: Annotated[Path, typer.Argument(help="For the private key.")]
) -> Report:
    """Make an Ed25519 key pair: write the private key, and print the public one.

    Example: nm package keygen ~/.ssh/nm-signing.pem
    """
    from nm_passes.packages.keys import make_key

    public = make_key(file)
    return Report(fields={"key": public, "output": str(file)}, show=lambda: print(public))


def sign(
    settings: Settings,
    key: Annotated[Path, typer.Option(metavar="FILE", help="A private key, as `keygen` writes.")],
    folder: Folder = Path(),
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the signatures that are there.")
    ] = False,
) -> Report:
    """Add a signature to a package's package.sig.

    Example: nm package sign packages/acme.adders/1.2.3 --key ~/.ssh/nm-signing.pem
    """
    from nm_passes.packages.signatures import sign_package

    package, _ = open_package(folder, **settings)
    return _signed(package, sign_package(package, key, replace))


def verify(settings: Settings, folder: Folder = Path()) -> Report:
    """Verify that one of nm.toml's trusted keys has signed a package as it now is.

    Example: nm package verify packages/acme.adders/1.2.3
    """
    from nm_passes.packages.signatures import verify_package

    package, options = open_package(folder, **settings)
    return _signed(package, verify_package(package, options.project.trusted_keys))


def _fields(package: Package) -> dict[str, object]:
    return {"package": package.identity, "license": package.license, "integrity": package.integrity}


def _signed(package: Package, key: str) -> Report:
    fields = {**_fields(package), "key": key}
    return Report(fields=fields, show=lambda: print(f"{package.identity} is signed by {key}"))


SUBCOMMANDS = {"check": check, "keygen": keygen, "sign": sign, "verify": verify}
