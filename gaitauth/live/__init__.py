"""Enrolment and trust from a phone that streams its sensors with the Sensor Logger app."""
