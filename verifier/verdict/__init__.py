"""The one place that turns observations into verdicts."""
