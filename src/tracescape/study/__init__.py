"""The study file: its keys, defaults and checks."""
