"""One module per command or group. Heavy imports stay inside the functions, so that start-up is quick."""
