"""Ed25519 keys: private ones in PEM files, and public ones as the text that `nm.toml` lists."""

import os
import re
from base64 import b64decode, b64encode
from contextlib import ExitStack
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from nm_core.diagnostics import CompileError, error
from nm_core.files import read_source, writing

_PREFIX = "ed25519:"
# The last character is limited so that 32 bytes have one spelling only.
PUBLIC_KEY = rf"^{_PREFIX}[A-Za-z0-9+/]{{42}}[AEIMQUYcgkosw048]=\Z"
SIGNATURE = r"^[A-Za-z0-9+/]{86}==\Z"
_MOST_BYTES = 1 << 16


def make_key(path: Path) -> str:
    """Writes a new private key that only its owner can read, and gives its public key."""
    key = Ed25519PrivateKey.generate()
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    # Not `write_files`, which replaces what is there and leaves the mode to the umask.
    with writing(path):
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        except FileExistsError:
            raise error("package.key-exists", path=path) from None
    with writing(path), ExitStack() as undo:
        undo.callback(path.unlink)
        with open(descriptor, "wb") as file:
            file.write(pem)
            file.flush()
            os.fsync(descriptor)
        undo.pop_all()
    return public_key(key)


def read_key(path: Path) -> Ed25519PrivateKey:
    try:
        pem = read_source(path, _MOST_BYTES).text.encode()
    except CompileError as refusal:
        # A diagnostic with a span would print a line of the key.
        if any(found.span for found in refusal.diagnostics):
            raise error("package.bad-key", path=path) from None
        raise
    try:
        key = serialization.load_pem_private_key(pem, password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise error("package.bad-key", path=path)
    return key


def public_key(key: Ed25519PrivateKey) -> str:
    return _PREFIX + b64encode(key.public_key().public_bytes_raw()).decode()


def is_public_key(text: str) -> bool:
    return bool(re.match(PUBLIC_KEY, text))


def sign(key: Ed25519PrivateKey, message: str) -> str:
    return b64encode(key.sign(message.encode())).decode()


def is_signed(public: str, signature: str, message: str) -> bool:
    key = Ed25519PublicKey.from_public_bytes(b64decode(public.removeprefix(_PREFIX)))
    try:
        key.verify(b64decode(signature), message.encode())
    except InvalidSignature:
        return False
    return True
