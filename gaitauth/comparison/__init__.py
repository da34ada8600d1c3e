"""Closed-set identification: several networks trained under one protocol and one budget."""
