"""The live workflow. Pages and commands are thin callers of these modules."""
