"""The experiments: who is enrolled, and what they are tried with."""
