"""Buttons. Each polls, gathers its properties, calls `api` and reports."""
