"""A deterministic, simulated phone between a recording and the runtime."""
