"""Runs programs under the checkers, and reads what those found."""
