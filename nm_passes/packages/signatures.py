"""`package.sig`: who has vouched for a package's exact contents."""

from collections.abc import Sequence
from os.path import isfile
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from nm_core import Span
from nm_core.artifacts import Closed, Digest, canonical_json, read_artifact
from nm_core.diagnostics import error
from nm_core.files import check_outputs, write_files
from nm_passes.packages import keys
from nm_passes.packages.package import SIGNATURES, Package
from nm_passes.packages.reading import confined

FORMAT = "nm-signature@0.1"
_MOST_BYTES = 1 << 20


class Signature(Closed, frozen=True):
    key: Annotated[str, Meta(pattern=keys.PUBLIC_KEY)]
    signature: Annotated[str, Meta(pattern=keys.SIGNATURE)]


class Signatures(Closed, frozen=True):
    format: str
    package: str
    integrity: Digest
    signatures: tuple[Signature, ...]


def sign_package(package: Package, key_file: Path, replace: bool = False) -> str:
    """Adds a signature, and gives the public key. `replace` first drops those already there."""
    key = keys.read_key(key_file)
    place = _place(package, None)
    check_outputs(place)
    earlier = None if replace else _read(package, None)
    signed = {found.key: found for found in earlier.signatures} if earlier else {}
    public = keys.public_key(key)
    signed[public] = Signature(public, keys.sign(key, _message(package)))
    ordered = tuple(signed[signer] for signer in sorted(signed))
    document = Signatures(FORMAT, package.identity, package.integrity, ordered)
    write_files({place: document.to_text()}, in_place=True)
    return public


def verify_package(package: Package, trusted: Sequence[str], span: Span | None = None) -> str:
    """A trusted key that has signed exactly these contents. Without one, this raises."""
    name = package.identity
    if not trusted:
        raise error("package.no-trusted-keys", span, name=name)
    for index, key in enumerate(trusted):
        if not keys.is_public_key(key):
            raise error("package.bad-trusted-key", span, number=index + 1)
    document = _read(package, span)
    if document is None or not document.signatures:
        raise error("package.unsigned", span, name=name, folder=package.folder)
    ours = [found for found in document.signatures if found.key in trusted]
    if not ours:
        signers = ", ".join(found.key for found in document.signatures[:5])
        raise error("package.untrusted", span, name=name, signers=signers)
    for found in ours:
        if keys.is_signed(found.key, found.signature, _message(package)):
            return found.key
    raise error("package.bad-signature", span, name=name, key=ours[0].key)


def _message(package: Package) -> str:
    return canonical_json(
        {"format": FORMAT, "package": package.identity, "integrity": package.integrity}
    )


def _place(package: Package, span: Span | None) -> Path:
    return confined(package.folder / SIGNATURES, package.folder, span)


def _read(package: Package, span: Span | None) -> Signatures | None:
    """The signatures, if there are any. They must be for this identity and these contents."""
    if not isfile(path := _place(package, span)):
        return None
    document = read_artifact(path, {FORMAT: Signatures}, limit=_MOST_BYTES)
    name = package.identity
    if document.package != name:
        raise error("package.signed-other", span, name=name, path=path, other=document.package)
    if document.integrity != package.integrity:
        signed, found = document.integrity, package.integrity
        raise error("package.drift-signed", span, name=name, signed=signed, found=found)
    return document
