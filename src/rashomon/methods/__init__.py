"""The methods that grow hypotheses. Each is a module with `propose(task) -> list[Proposal]`."""

METHODS = {
    "accounts": "rashomon.methods.accounts",
    "gcn": "rashomon.methods.gcn",
    "sampler": "rashomon.methods.sampler",
}
