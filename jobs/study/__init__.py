"""Scaling studies: planning, running, tables and pictures."""
