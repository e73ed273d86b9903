"""Run the network: from the jobs of some sentences to their hypotheses.

    search ─▶ batching ─▶ beam (with constraints), or forced ─▶ runtimes

`search` is the way in. The other modules are its parts.
"""
