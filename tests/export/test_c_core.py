"""Real hand-overs on the C core, with its own engine and with ONNX Runtime as the host's."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, byref, c_bool, c_char_p, c_double, c_float, c_int, c_size_t, c_void_p
from itertools import pairwise

import numpy as np
import pytest

import gaitauth
from gaitauth.datasets import load_dataset
from gaitauth.evaluation.protocols.segments import shifted, steady_starts_s

PEOPLE = ("3", "15", "27", "33")  # test people
STATES = ("unknown", "accepted", "rejected")


def structure(**fields):
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


Bytes = structure(data=c_char_p, size=c_size_t)
Samples = structure(count=c_size_t, time_s=c_void_p, acc=c_void_p, gyro=c_void_p, apart=c_bool)
Listener = CFUNCTYPE(None, c_void_p, POINTER(structure(time_s=c_double, state=c_int)))
Encoder = CFUNCTYPE(c_bool, c_void_p, *[POINTER(c_float)] * 3)


@pytest.fixture(scope="module")
def people(real_data):
    return load_dataset("bbmas", real_data / "data", PEOPLE.__contains__).people


def hosted(model):
    @Encoder
    def encode(_, window, embedding, outputs):
        found = model.encode(np.ctypeslib.as_array(window, (1, model.window, 6)))
        np.ctypeslib.as_array(embedding, (model.embedding_size,))[:] = found["embedding"][0]
        told = [found[name].ravel() for name in ("walking", "running", "stairs", "carry") if name in found]
        np.ctypeslib.as_array(outputs, (6,))[: sum(map(len, told))] = np.concatenate(told)
        return True

    return encode


def states_in_c(library, model, encoder, profile, walks):
    def opened(open_handle, size, *arguments):
        memory, handle = ctypes.create_string_buffer(size), c_void_p()
        kept.append(memory)
        assert open_handle(memory, c_size_t(size), *arguments, byref(handle)) == 0
        return handle

    states, kept = [], []
    pack, stored = (Bytes(each, len(each)) for each in ((model.folder / "model.pack").read_bytes(), profile))
    core = opened(library.gaitauth_model_open, library.gaitauth_model_size(), pack, 0)
    library.gaitauth_model_use_encoder(core, encoder, None)
    size = library.gaitauth_authenticator_size(core, c_size_t(1), None)
    auth = opened(library.gaitauth_authenticator_open, size, core, byref(stored), c_size_t(1), None)
    listener = Listener(lambda _, decision: states.append(STATES[decision[0].state]))
    for walk in walks:
        arrays = [walk.time_s, *(np.ascontiguousarray(each, np.float32) for each in (walk.acc, walk.gyro))]
        samples = Samples(len(walk.time_s), *(each.ctypes.data for each in arrays))
        assert library.gaitauth_push(auth, byref(samples), listener, None) == 0
    return states


def steady(recording, length_s, at_s):
    start_s = steady_starts_s(recording, 10.0)[0]
    return shifted(recording.between(start_s, start_s + length_s), at_s - start_s)


@pytest.mark.parametrize(
    ("name", "engine"), [("mobile-2", "own"), ("mobile-2", "host"), ("mobile-1", "host")]
)
def test_it_decides_as_python_does(people, native_library, name, engine):
    model = gaitauth.load_model(name)
    for owner, thief in pairwise(PEOPLE):
        profile = gaitauth.enroll(model, people[owner][0].recording)
        walks = [steady(people[owner][1].recording, 30, 0.0), steady(people[thief][1].recording, 40, 31.0)]
        auth = gaitauth.Authenticator(model, profile)
        own, stolen = ([each.state for each in auth.push(walk.time_s, walk.acc, walk.gyro)] for walk in walks)
        found = states_in_c(
            native_library, model, hosted(model) if engine == "host" else None, profile.to_bytes(), walks
        )
        assert found[-1] == "rejected"
        if name == "mobile-2":  # mobile-1 rejects one of these owners, in Python too
            assert found[len(own) - 1] == "accepted"
        # Rounding may move each change of state by a window.
        assert sum(one != other for one, other in zip(found, own + stolen, strict=True)) <= 2
