"""A bundle on disk: a folder of files, and a manifest that vouches for them and for itself."""

import hashlib
import json
from pathlib import Path
from typing import Any

from gaitauth.runtime.errors import ModelError, WriteError
from gaitauth.runtime.files import write_atomically
from gaitauth.runtime.model.pack import packed, weights_of

FORMAT = 3  # the newest
MANIFEST = "bundle.json"
GRAPH = "model.onnx"
COHORT = "cohort.int8"
PACK = "model.pack"
MAX_FILE_BYTES = 2**28
_BLANK = "0" * 64


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ModelError(f"{path}: over the limit of {MAX_FILE_BYTES:,} bytes for a bundle's file")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(
            f"{path}: {error.strerror}; expected a folder written by `gaitauth export`"
        ) from error


def read_manifest(folder: Path, kind: str = "embedder", newest: int = FORMAT) -> dict[str, Any]:
    path = folder / MANIFEST
    data = _read(path)
    try:
        manifest = json.loads(data)
        if manifest["kind"] != kind:
            raise ModelError(
                f"{path}: this bundle's kind is {manifest['kind']!r}, and {kind!r} is needed here"
            )
        if manifest["format"] > newest:
            raise ModelError(f"{path}: format {manifest['format']} is newer than {newest}; upgrade gaitauth")
        intact = sha256(data.replace(manifest["checksum"].encode(), _BLANK.encode())) == manifest["checksum"]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ModelError(f"{path}: damaged, or not a bundle's manifest ({error!r})") from error
    if not intact:
        raise ModelError(f"{path}: damaged or edited (its checksum differs); copy or export the bundle again")
    return manifest


def members(manifest: dict[str, Any]) -> dict[str, str]:
    """Each file's hash. A runtime needs those under `files`, and can do without those under `optional`."""
    return manifest["files"] | manifest.get("optional", {})


def read_member(folder: Path, manifest: dict[str, Any], name: str) -> bytes:
    data = _read(folder / name)
    if sha256(data) != members(manifest).get(name):
        raise ModelError(f"{folder / name}: damaged (its hash differs); copy or export the bundle again")
    return data


def refuse_to_replace(folder: Path, overwrite: bool) -> None:
    if (folder / MANIFEST).exists() and not overwrite:
        raise WriteError(
            f"{folder} already holds a bundle, which profiles may need: choose another, or --force"
        )


def write_bundle(
    folder: Path, manifest: dict[str, Any], files: dict[str, bytes], optional: dict[str, bytes] | None = None
) -> None:
    """Write the files, then the manifest. Its checksum covers its own bytes, with zeros in the checksum's place.

    The bundle is of format 1 unless `manifest` says otherwise.
    """
    complete = {"format": 1} | {
        key: each for key, each in manifest.items() if key not in ("optional", "checksum")
    }
    for key, group in (("files", files), ("optional", optional)):
        for name, data in (group or {}).items():
            write_atomically(folder / name, data)
        if group or key == "files":
            complete[key] = {name: sha256(data) for name, data in (group or {}).items()}
    text = json.dumps(complete | {"checksum": _BLANK}, indent=2, allow_nan=False) + "\n"
    write_atomically(folder / MANIFEST, text.replace(_BLANK, sha256(text.encode())).encode())


def copy_bundle(source: Path, target: Path, manifest: dict[str, Any]) -> None:
    """Write the files of the bundle at `source` under a changed manifest, with a pack that matches it."""
    known = [name for name in (GRAPH, COHORT, PACK) if name in members(manifest)]
    files = {name: read_member(source, manifest, name) for name in known if name in manifest["files"]}
    optional = {
        name: read_member(source, manifest, name)
        for name in known
        if name not in files and (source / name).exists()
    }
    weights = weights_of(optional[PACK]) if PACK in optional else b""
    optional[PACK] = packed(manifest, weights, (files | optional).get(COHORT, b""))
    write_bundle(target, manifest, files, optional)
