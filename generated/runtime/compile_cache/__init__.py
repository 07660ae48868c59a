"""Compile caches that outlive a job. A keeper on each worker node lends its workers a private copy."""
