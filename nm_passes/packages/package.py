"""A package, its manifest, and the digest that stands for its contents."""

import re
from collections.abc import Mapping
from os.path import isfile
from pathlib import Path
from unicodedata import normalize

from msgspec import Struct

from nm_core import Source, Span
from nm_core.artifacts import json_digest, text_digest
from nm_core.diagnostics import error
from nm_core.project import Table
from nm_passes.packages.reading import Reader

FORMAT = "nm-package@0.1"
MANIFEST = "package.toml"
SIGNATURES = "package.sig"
MOST_FILES = 1000

Facades = Mapping[str, Mapping[int, str]]

_VERSION = re.compile(r"[0-9]+(\.[0-9]+){1,2}")
_LONGEST_IDENTITY = 200


class Package(Struct, frozen=True):
    name: str
    version: str
    license: str
    integrity: str
    """A digest of the three fields above and the sources, whatever their line ends."""
    folder: Path
    manifest: Source
    sources: tuple[Source, ...]
    standard: bool = False
    facades: Facades = {}
    """Generic names that stand, for each listed const argument, for a concrete export."""

    @property
    def identity(self) -> str:
        return f"{self.name}@{self.version}"

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in (self.manifest, *self.sources) if source.path]


def is_identity(name: str, version: str) -> bool:
    """Whether an import could spell these. If so, each is also a harmless name for a folder."""
    words = name.split(".")
    short = len(name) + len(version) <= _LONGEST_IDENTITY
    return short and all(map(str.isidentifier, words)) and bool(_VERSION.fullmatch(version))


def read_package(folder: Path, reader: Reader, wanted_at: Span | None = None) -> Package:
    """The package in a folder, unparsed, and not yet compared with any lock or signature."""
    if not isfile(folder / MANIFEST):
        raise error("package.no-manifest", wanted_at, folder=folder)
    manifest = Table.read(reader.within(folder, folder / MANIFEST, wanted_at), wanted_at)
    fields = _fields(manifest)
    sources = _sources(folder, reader, wanted_at)
    files = {name: text_digest(source.text) for name, source in sources.items()}
    integrity = json_digest({"format": FORMAT, **fields, "files": files})
    name, version, licence = fields.values()
    ordered = tuple(sources[file] for file in sorted(sources))
    return Package(name, version, licence, integrity, folder, manifest.source, ordered)


def _fields(manifest: Table) -> dict[str, str]:
    # The format comes first, as a later one may have keys that this release has not heard of.
    if (found := manifest.get("format", str, FORMAT)) != FORMAT:
        raise error("package.manifest-format", manifest.locate("format"), found=found, known=FORMAT)
    manifest.allow("name", "version", "license", "description", "format")
    manifest.get("description", str, "")
    fields = {key: manifest.get(key, str, "").strip() for key in ("name", "version", "license")}
    for key, value in fields.items():
        if not value:
            problem = "package.no-licence" if key == "license" else "package.missing-field"
            raise error(problem, manifest.locate(key), key=key)
    fields["name"] = normalize("NFC", fields["name"])
    for key, pair in (("name", (fields["name"], "0.0")), ("version", ("a", fields["version"]))):
        if not is_identity(*pair):
            raise error(f"package.bad-{key}", manifest.locate(key), found=fields[key][:100])
    return fields


def _sources(folder: Path, reader: Reader, wanted_at: Span | None) -> dict[str, Source]:
    paths = [reader.within(folder, path, wanted_at) for path in reader.sources_in(folder)]
    if len(paths) > MOST_FILES:
        raise error("package.too-many-files", wanted_at, folder=folder, limit=MOST_FILES)
    sources, size = {}, 0
    for path in filter(reader.exists, paths):
        source = reader.read(path, wanted_at)
        if (size := size + len(source.text.encode(errors="replace"))) > reader.limit:
            raise error("limit.source-size", wanted_at, name=folder, limit=reader.limit)
        # Some file systems decompose accents, which must not change the digest.
        name = normalize("NFC", path.name)
        if not name.isprintable() or name in sources:
            raise error("package.file-name", wanted_at, name=ascii(path.name), folder=folder)
        sources[name] = source
    if not sources:
        raise error("package.no-sources", wanted_at, folder=folder)
    return sources
