"""The part of player.py that hosts a session, as export/vectors/session.py does."""

from array import array
from base64 import b64decode, b64encode


class SessionSteps:
    def _do_session(self, do, at_s=None, skew_s=None, **arguments):
        if do == "open":
            snapshot = self._vectors["unsealed_snapshots"].get(arguments.pop("snapshot", ""), "")
            self._stored_profiles = [self.profiles[name] for name in arguments.pop("profiles", ())]
            self._stored_state, self._session_options, arguments = b64decode(snapshot), arguments, {}
            self._skew_s = 0
        self._now_s, self._skew_s = at_s or self._now_s, self._skew_s if skew_s is None else skew_s
        result = {}
        if do in ("open", "restart"):
            self._open_session(**arguments)
        elif do == "push":
            result["states"] = self._push_to_session(**arguments)
        elif do != "status":
            given = self.profiles.get(arguments.get("profile")) or arguments.get("name")
            number = arguments.get("time_s", arguments.get("target_s"))
            result = self._session_call(do, given, number, arguments.get("learn", False))
        if do == "erase":
            self._stored_profiles, self._stored_state = [], b""
        if do == "state":
            result["bytes"] = b64encode(bytes.fromhex(result["bytes"])).decode()
        return result | self._settle()

    def _clock(self):
        now = float(self._now_s), float(self._now_s + self._skew_s)
        return now[::-1] if self._session_options.get("wall_stamps") else now

    def _session_call(self, name, given=None, number=None, learn=False):
        number = None if number is None else array("d", [number])
        return self._call("session_call", *self._clock(), name, given, number, learn)

    def _open_session(self, damage=None):
        options = self._session_options
        self._people = max(len(self._stored_profiles), 1)
        self._call(
            "session_open",
            *self._clock(),
            float(options.get("max_delay_s", 0)),
            options.get("wall_stamps", False),
            options.get("power") == "saving",
            self._stored_state[: -1 if damage == "state" else None],
            *(each[: -1 if damage == "profile" else None] for each in self._stored_profiles),
        )

    def _push_to_session(self, stream, offset_s=0, **span):
        states = []
        for apart, time_s, *readings in self.streams[stream].chunks(**span):
            self._now_s = max([self._now_s, *(each - offset_s for each in time_s[-1:])])
            decisions = self._call("session_push", *self._clock(), apart, time_s, *readings)["decisions"]
            states += [each["state"] for each in decisions]
            self._settle()
        return states

    def _settle(self):
        found = self._call("session_status", *self._clock())
        if found["session"]["state_due"]:
            self._stored_state = bytes.fromhex(self._session_call("state")["bytes"])
        if found["session"]["profiles_due"]:
            profiles = (self._session_call("profile", number=index) for index in range(self._people))
            self._stored_profiles = [bytes.fromhex(each["bytes"]) for each in profiles]
        self._session_call("saved")
        for key in ("unlocks", "rejections"):
            counts = sorted(found["counters"][key].items())
            found["counters"][key] = [f"{name}: {count}" for name, count in counts if name]
        return found
