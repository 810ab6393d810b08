"""The disambiguation methods, one per file, under the contract in `contract.py`."""
