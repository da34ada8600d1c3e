"""Last step: all that a host does around an enroller and an authenticator, but input and output."""
