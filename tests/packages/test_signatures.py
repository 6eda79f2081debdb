import json
import shutil
from base64 import b64decode
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from nm_passes.packages.resolve import DRIFT
from tests.packages.projects import FOLDER, PROJECT, edit, refusal, succeeds, write
from tests.support.cli import nm_cli

SIGNATURES = f"{FOLDER}/package.sig"
BOTH_WAYS = pytest.mark.parametrize(
    "command", [("check", "main.nm"), ("package", "verify", FOLDER)]
)


def trust(*keys):
    write({"nm.toml": f"{PROJECT['nm.toml']}[packages]\ntrusted-keys = {json.dumps(keys)}\n"})


def keygen(name):
    return succeeds("package", "keygen", name)["key"]


def sign(name, *flags):
    return succeeds("package", "sign", FOLDER, "--key", name, *flags)


@pytest.fixture
def author():
    key = keygen("author.pem")
    sign("author.pem")
    trust(key)
    return key


def test_a_signature_is_plain_ed25519_over_the_documented_message(author):
    report = succeeds("package", "verify", FOLDER)
    assert report["key"] == author
    (entry,) = json.loads(Path(SIGNATURES).read_text())["signatures"]
    message = f'{{"format":"nm-signature@0.1","integrity":"{report["integrity"]}",'
    message += '"package":"acme.marks@1.2.3"}'
    public = ed25519.Ed25519PublicKey.from_public_bytes(b64decode(author.partition(":")[2]))
    public.verify(b64decode(entry["signature"]), message.encode())
    succeeds("run", "main.nm")


def test_a_new_key_is_private_and_replaces_nothing(author):
    key = Path("author.pem").read_bytes()
    assert Path("author.pem").stat().st_mode & 0o077 == 0
    assert "NM-PACKAGE-009" in refusal("package", "keygen", "author.pem")
    assert Path("author.pem").read_bytes() == key
    assert "NM-FILE-003" in refusal("package", "keygen", "absent/key.pem")


@BOTH_WAYS
def test_once_keys_are_listed_a_package_needs_a_trusted_signature(command):
    trust(keygen("ours.pem"))
    assert refusal(*command) == "NM-PACKAGE-008: acme.marks@1.2.3 is not signed"
    stranger = keygen("stranger.pem")
    sign("stranger.pem")
    assert refusal(*command).endswith(f"its package.sig names {stranger}")
    sign("ours.pem")
    succeeds(*command)
    trust(stranger)
    succeeds(*command)


def test_with_no_trusted_key_nothing_verifies(author):
    trust()
    assert "no key is trusted" in refusal("package", "verify", FOLDER)
    succeeds("check", "main.nm")


@BOTH_WAYS
def test_a_signature_covers_the_contents(author, command):
    before = succeeds("package", "check", FOLDER)["integrity"]
    edit(f"{FOLDER}/main.nm", "0..<N", "1..<N")
    assert refusal(*command).startswith(
        f"{DRIFT}: acme.marks@1.2.3 has changed since it was signed"
    )
    edit(SIGNATURES, before, succeeds("package", "check", FOLDER)["integrity"])
    assert "NM-PACKAGE-008: the `signature`" in refusal(*command)


def test_a_signature_survives_a_windows_checkout(author):
    for path in (*Path(FOLDER).iterdir(), Path("author.pem")):
        edit(path, "\n", "\r\n")
    succeeds("package", "verify", FOLDER)
    assert sign("author.pem")["key"] == author


def test_a_signature_does_not_carry_over_to_another_version(author):
    newer = shutil.copytree(FOLDER, "packages/acme.marks/2.0")
    edit(f"{newer}/package.toml", "1.2.3", "2.0")
    assert "the `package` of" in refusal("package", "verify", newer)
    succeeds("package", "sign", newer, "--key", "author.pem", "--replace")
    succeeds("package", "verify", newer)


def test_signing_changed_contents_needs_saying_so(author):
    write({f"{FOLDER}/extra.nm": ""})
    assert DRIFT in refusal("package", "sign", FOLDER, "--key", "author.pem")
    sign("author.pem", "--replace")
    succeeds("package", "verify", FOLDER)


@pytest.mark.parametrize("command", [("check",), ("verify",), ("sign", "--key", "author.pem")])
def test_every_package_command_requires_a_licence(author, command):
    edit(f"{FOLDER}/package.toml", 'license = "MIT"', "")
    assert "`license`" in refusal("package", *command, FOLDER)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("nm-signature@0.1", "nm-signature@1", "the `format`"),
        ("ed25519:", "rsa:", "$.signatures[0].key"),
        ('=="', '"', "$.signatures[0].signature"),
        pytest.param("{", " " * (1 << 20) + "{", "larger than the limit", id="oversized"),
    ],
)
def test_damaged_signatures_name_the_field(author, old, new, said):
    edit(SIGNATURES, old, new)
    assert said in refusal("package", "verify", FOLDER)


def test_a_mistyped_trusted_key_is_refused_and_not_echoed(author):
    trust(author, "perhaps a secret")
    said = "NM-PACKAGE-009: entry 2 of `trusted-keys` in nm.toml is not a public key"
    assert refusal("check", "main.nm") == said


def pem(key, password=None):
    lock = (
        serialization.BestAvailableEncryption(password)
        if password
        else serialization.NoEncryption()
    )
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"secret",
        lambda: b"secret\xff",
        lambda: pem(ec.generate_private_key(ec.SECP256R1())),
        lambda: pem(ed25519.Ed25519PrivateKey.generate(), b"password"),
    ],
)
def test_any_other_key_file_is_refused_and_not_echoed(make):
    write({"key.pem": make()})
    outcome = nm_cli("package", "sign", FOLDER, "--key", "key.pem")
    assert "NM-PACKAGE-009" in outcome.stderr
    assert "secret" not in outcome.stderr
    assert not Path(SIGNATURES).exists()


def test_signing_never_overwrites_the_key():
    keygen(SIGNATURES)
    assert "NM-FILE-004" in refusal("package", "sign", FOLDER, "--key", SIGNATURES, "--replace")
