"""A host's own network may raise, or give NaN. Neither keeps anyone accepted, or reaches a profile."""

import numpy as np
import pytest

from gaitauth import ModelError, enroll, identify
from tests.runtime.scripted import ScriptedEncoder, ScriptedPhone
from tests.streams import OWNER


def spoil(model, output, factor=np.nan):
    encode = model.encoder.encode

    def spoiled(windows):
        outputs = encode(windows)
        return outputs | {output: factor * outputs[output]}

    model.encoder.encode = spoiled


@pytest.mark.parametrize("output", ScriptedEncoder.outputs)
def test_nan_is_named_and_ends_an_acceptance(output):
    phone = ScriptedPhone()
    assert phone.owner()[-1].state == "accepted"
    spoil(phone.model, output)
    with pytest.raises(ModelError, match="not finite"):
        phone.owner(2)
    assert phone.auth.state == "unknown"
    with pytest.raises(ModelError, match="not finite"):
        enroll(phone.model, OWNER.walk(20))
    with pytest.raises(ModelError, match="not finite"):
        identify(phone.model, phone.profiles, OWNER.walk(10))


def test_a_proof_still_accepts_but_teaches_nothing():
    phone = ScriptedPhone()
    assert phone.thief(16)[-1].state == "rejected"
    spoil(phone.model, "embedding")
    with pytest.raises(ModelError):
        phone.auth.confirm("owner", learn=True)
    assert (phone.auth.state, phone.auth.profiles) == ("accepted", phone.profiles)


def test_embeddings_that_are_not_normalised_accept_no_thief():
    phone = ScriptedPhone()
    spoil(phone.model, "embedding", 10.0)
    with pytest.raises(ModelError, match="longer than 1"):
        phone.thief(8)
    assert phone.auth.state == "unknown"
