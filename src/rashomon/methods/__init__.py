"""The methods that grow hypotheses from seeds."""
