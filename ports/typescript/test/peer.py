"""The Python side of python.test.ts: reads the port's files, and answers with files of its own."""

import base64
import json
import sys

import gaitauth

request = json.load(sys.stdin)
key = base64.b64decode(request["key"]) if request["key"] else None
model = gaitauth.load_model(request["bundle"])
profile = gaitauth.Profile.from_bytes(base64.b64decode(request["profile"]), key)
auth = gaitauth.Authenticator(model, profile)
auth.restore(base64.b64decode(request["snapshot"]), key)
seen = {"name": profile.name, "lessons": profile.lessons, "states": [auth.state_at(t) for t in (11, 1000)]}
auth.deny()
files = {
    "profile": profile.to_bytes(key),
    "undone": profile.undo().to_bytes(key),
    "snapshot": auth.snapshot(key),
}
json.dump(
    {"seen": seen} | {name: base64.b64encode(data).decode() for name, data in files.items()}, sys.stdout
)
