"""Margay's tests. Run a suite from the root: python3 -m unittest tests/PATH/test_NAME.py."""
