"""Builds the sdist, and wheels for every platform, on one Linux machine: `make wheels`."""
