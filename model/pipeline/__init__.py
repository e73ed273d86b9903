"""The one way from a text to its result, whoever asks.

    text ─parse─▶ plain text ─route─▶ model ─read─▶ sentences
                                                        │ recall, or else search
    result ◀─check, write─ draft ◀─render─ each sentence's hypotheses

`plan.Plan` takes a request along this way. It stops at search, so that the caller can choose who
runs the jobs: the service gives them to its scheduler, and all others call `Plan.run`.
"""
