"""What fitting produces, and its file: a zip of numpy arrays, one of them a JSON header."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path

import numpy as np

from gaitauth.gaze.calibration import Calibration
from gaitauth.gaze.classifier import Classifier
from gaitauth.gaze.events import EventKind
from gaitauth.gaze.features import feature_count
from gaitauth.gaze.svm import PairwiseSvm
from gaitauth.runtime.errors import ModelError

FORMAT_VERSION = 1  # also names the features: raise it when they change
MAX_BYTES = 128 * 2**20

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    MemoryError,
    RuntimeError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, eq=False)
class Fitted:
    people: tuple[str, ...]
    kinematic: bool
    rate_hz: float
    classifier: Classifier
    calibration: Calibration

    def to_bytes(self) -> bytes:
        header = {
            "gaze_format": FORMAT_VERSION,
            "people": self.people,
            "kinematic": self.kinematic,
            "rate_hz": self.rate_hz,
            "calibration": asdict(self.calibration),
            "kinds": list(self.classifier.svms),
        }
        svms = self.classifier.svms.items()
        arrays = {f"{kind}_{name}": array for kind, svm in svms for name, array in asdict(svm).items()}
        file = io.BytesIO()
        np.savez_compressed(file, header=json.dumps(header), **arrays)
        return file.getvalue()

    @classmethod
    def read(cls, path: Path) -> "Fitted":
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                if archive.zip and sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES:
                    raise ModelError(
                        f"{path} unpacks to over {MAX_BYTES >> 20} MB, the limit for a recogniser"
                    )
                return cls._unpack(archive, path)
        except OSError as error:
            raise ModelError(f"{path}: cannot read: {error.strerror or error}") from error
        except _DAMAGE as error:
            raise ModelError(f"{path} is not a gaze recogniser, or is damaged ({error})") from error

    @classmethod
    def _unpack(cls, archive: np.lib.npyio.NpzFile, path: Path) -> "Fitted":
        header = json.loads(str(archive["header"]))
        if header["gaze_format"] != FORMAT_VERSION:
            raise ModelError(
                f"{path} has format {header['gaze_format']!r} and this gaitauth reads {FORMAT_VERSION}: "
                "upgrade gaitauth, or train again"
            )
        svms = {
            EventKind(kind): PairwiseSvm(*(archive[f"{kind}_{field.name}"] for field in fields(PairwiseSvm)))
            for kind in header["kinds"]
        }
        people, kinematic = tuple(header["people"]), bool(header["kinematic"])
        rate_hz, calibration = float(header["rate_hz"]), Calibration(**header["calibration"])
        sound = [
            _is_sound(svm, len(set(people)), feature_count(kinematic=kinematic)) for svm in svms.values()
        ]
        if not (sound and all(sound) and rate_hz > 0 and np.isfinite(astuple(calibration)).all()):
            raise ValueError("its parts do not fit together")
        return cls(people, kinematic, rate_hz, Classifier(svms), calibration)


def _is_sound(svm: PairwiseSvm, people: int, features: int) -> bool:
    count, arrays = len(svm.owners), astuple(svm)
    shapes = [(features,), (features,), (), (count, features), (count,), (count, people), (people, people)]
    return bool(
        [array.shape for array in arrays] == shapes
        and all(np.isfinite(array).all() for array in arrays)
        and svm.owners.dtype.kind == "i"
        and set(svm.owners.tolist()) == set(range(people))
        and min(svm.deviation.min(), svm.gamma) > 0
    )
