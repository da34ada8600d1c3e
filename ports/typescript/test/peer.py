"""The Python side of python.test.ts: each function takes the request's fields, and answers in JSON."""

import base64
import json
import os
import sys
from pathlib import Path

import numpy as np

import gaitauth
from gaitauth.datasets import load_dataset
from gaitauth.evaluation.protocols.segments import shifted, steady_starts_s


def exchange(model, key, profile, snapshot):
    """Read the port's files, and answer with Python's own."""
    key = key and base64.b64decode(key)
    profile = gaitauth.Profile.from_bytes(base64.b64decode(profile), key)
    auth = gaitauth.Authenticator(model, profile)
    auth.restore(base64.b64decode(snapshot), key)
    seen = {"name": profile.name, "lessons": profile.lessons, "state": auth.state}
    auth.deny()
    files = {
        "profile": profile.to_bytes(key),
        "undone": profile.undo().to_bytes(key),
        "snapshot": auth.snapshot(key),
    }
    return {"seen": seen} | {name: base64.b64encode(data).decode() for name, data in files.items()}


def hand_over(model, owner, thief):
    """Real walks of BB-MAS: a minute to enrol, then 30 s of each person, and the states that Python gives."""
    data = Path(os.environ["GAITAUTH_TEST_DATA"]) / "data"
    people = load_dataset("bbmas", data, (owner, thief).__contains__).people

    def steady(person, visit, length_s, at_s):
        recording = people[person][visit].recording
        start_s = steady_starts_s(recording, 10.0)[0]
        return shifted(recording.between(start_s, start_s + length_s), at_s - start_s)

    walks = [steady(owner, 0, 60, 0.0), steady(owner, 1, 30, 100.0), steady(thief, 1, 30, 130.1)]
    auth = gaitauth.Authenticator(model, gaitauth.enroll(model, walks[0]))
    return {
        "walks": [np.column_stack([walk.time_s, walk.acc, walk.gyro]).tolist() for walk in walks],
        "states": [each.state for walk in walks[1:] for each in auth.push(walk.time_s, walk.acc, walk.gyro)],
    }


request = json.load(sys.stdin)
answer = {"exchange": exchange, "hand_over": hand_over}[request.pop("call")]
json.dump(answer(gaitauth.load_model(request.pop("bundle")), **request), sys.stdout)
