"""Findings and reports as text, JSON, SARIF and HTML. These return strings, and print nothing."""
