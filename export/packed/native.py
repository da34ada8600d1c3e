"""The C core, compiled on the spot and called through ctypes, so that it can be timed beside ONNX Runtime."""

import ctypes
import os
import shlex
import subprocess
from collections.abc import Callable
from ctypes import byref, c_bool, c_char_p, c_size_t, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gaitauth.runtime.errors import ModelError
from gaitauth.runtime.model.encoder import DETECTORS
from gaitauth.runtime.model.model import shipped_folder
from gaitauth.runtime.terms import CARRIES

BEST_KERNELS, PLAIN_KERNELS = 0, 1


class _Bytes(ctypes.Structure):
    _fields_ = (("data", c_char_p), ("size", c_size_t))


class _Samples(ctypes.Structure):
    _fields_ = (
        ("count", c_size_t),
        *((name, c_void_p) for name in ("time_s", "acc", "gyro")),
        ("apart", c_bool),
    )


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC") or "cc")


def compiled(folder: Path) -> ctypes.CDLL:
    """Build it in `folder` with $CC, or else cc. Raises OSError if that cannot be done."""
    root, library = shipped_folder().parent / "ports" / "c", folder / "libgaitauth.so"
    flags = ["-std=c11", "-O3", "-shared", "-fPIC", f"-I{root / 'include'}", "-o", str(library)]
    run = subprocess.run(
        [*compiler(), *flags, *sorted(root.glob("src/*/*.c"))], capture_output=True, text=True
    )
    if run.returncode:
        raise OSError(f"{compiler()[0]} failed: {run.stderr.strip()[-300:]}")
    return ctypes.CDLL(str(library))


class NativeModel:
    """Its methods return calls that are ready to make, so that timing one adds little of Python's."""

    def __init__(self, library: ctypes.CDLL, pack: bytes, kernels: int = BEST_KERNELS) -> None:
        self._library, self._handle = library, c_void_p()
        self._kept: list[Any] = [pack]  # all that C points into
        library.gaitauth_status_message.restype = c_char_p
        memory = self._memory(library.gaitauth_model_size)
        self._check(
            library.gaitauth_model_open(*memory, _Bytes(pack, len(pack)), kernels, byref(self._handle))
        )

    def encoder(self, window: np.ndarray, embedding: np.ndarray) -> Callable[[], None]:
        """Each call runs the network on a float32 `window`, into `embedding`."""
        memory = self._memory(self._library.gaitauth_encode_size, self._handle)
        probabilities = np.empty(len(DETECTORS) + len(CARRIES), np.float32)
        arrays = map(self._pointer, (window, embedding, probabilities))
        encode = partial(self._library.gaitauth_encode, *memory, self._handle, *arrays)
        return lambda: self._check(encode())

    def streamer(self, profile: bytes, chunks: list[tuple[np.ndarray, ...]]) -> Callable[[], int]:
        """Each call pushes the next (time_s, acc, gyro) to an authenticator, and returns its inferences so far."""
        library, auth, one = self._library, c_void_p(), c_size_t(1)
        memory = self._memory(library.gaitauth_authenticator_size, self._handle, one, None)
        profiles = byref(_Bytes(profile, len(profile)))
        self._check(
            library.gaitauth_authenticator_open(*memory, self._handle, profiles, one, None, byref(auth))
        )
        arrays = ((time_s, acc.astype(np.float32), gyro.astype(np.float32)) for time_s, acc, gyro in chunks)
        samples = iter([byref(_Samples(len(each[0]), *map(self._pointer, each))) for each in arrays])

        def push() -> int:
            self._check(library.gaitauth_push(auth, next(samples), None, None))
            return library.gaitauth_inferences(auth)

        return push

    def _pointer(self, array: np.ndarray) -> c_void_p:
        self._kept.append(array := np.ascontiguousarray(array))
        return c_void_p(array.ctypes.data)

    def _memory(self, size_of: Any, *arguments: Any) -> tuple[c_void_p, c_size_t]:
        size_of.restype = c_size_t
        size = size_of(*arguments)
        return self._pointer(np.zeros(size, np.uint8)), c_size_t(size)

    def _check(self, status: int) -> None:
        if status:
            raise ModelError(f"the C core: {self._library.gaitauth_status_message(status).decode()}")
