"""The public Python names of Byname."""
