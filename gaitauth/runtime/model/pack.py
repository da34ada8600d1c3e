"""`model.pack`: a bundle in one binary file, for the C core. ports/c/README.md gives the layout.

The export writes the weights. The rest is written here, since it changes with every calibration.
"""

import hashlib
import json
import struct
from typing import Any

from gaitauth.runtime.errors import ModelError
from gaitauth.runtime.model.calibration import Scoring

MAGIC, FORMAT = b"GAITPACK", 2
_HEADER = struct.Struct("<8sII")  # the magic, the format, and where the weights start
_ALIGNMENT = _DIGEST_BYTES = 32
_NOT_FOR_C = ("people", "files", "optional", "checksum")


def packed(manifest: dict[str, Any], weights: bytes = b"", cohort: bytes = b"") -> bytes:
    """Without `weights`, the host runs the network. `cohort` is left out unless the scoring uses it."""
    if not Scoring.from_json(manifest.get("scoring", {})).uses_cohort:
        cohort = b""
    kept = {key: value for key, value in manifest.items() if key not in _NOT_FOR_C}
    description = json.dumps(kept, separators=(",", ":"), allow_nan=False).encode()
    front = b"".join(struct.pack("<I", len(part)) + part for part in (description, cohort))
    front += bytes(-(_HEADER.size + len(front)) % _ALIGNMENT)
    data = _HEADER.pack(MAGIC, FORMAT, _HEADER.size + len(front)) + front + weights
    return data + hashlib.sha256(data).digest()


def weights_of(pack: bytes) -> bytes:
    """Empty if the host runs the network."""
    data, digest = pack[:-_DIGEST_BYTES], pack[-_DIGEST_BYTES:]
    if len(data) < _HEADER.size or not data.startswith(MAGIC) or hashlib.sha256(data).digest() != digest:
        raise ModelError("model.pack is damaged; copy or export the bundle again")
    _, version, start = _HEADER.unpack_from(data)
    if version > FORMAT:
        raise ModelError(f"model.pack's format {version} is newer than {FORMAT}; upgrade gaitauth")
    return data[start:]
