"""The ways to run the pipeline."""
