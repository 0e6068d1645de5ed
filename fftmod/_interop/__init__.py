"""Living with other libraries: their arrays, protocols and rules. Nothing here imports `_api`."""
