"""What only a job of `benchsmith prepare` runs."""
