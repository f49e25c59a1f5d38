"""From a graph and a need to the part that matters: entry points, neighbourhood, identities, seeds."""
