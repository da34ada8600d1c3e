"""Measuring a recogniser: score tables, error rates, protocols and the report page."""
