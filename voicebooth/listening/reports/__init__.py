"""From ratings to statistics, a verdict and a report."""
