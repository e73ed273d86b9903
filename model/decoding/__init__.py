"""Run the network: batching, beam search with its constraints, and forced decoding."""
