"""The network of Luong, Pham and Manning (2015), in torch.

Shapes use these letters: B sentences, K hypotheses for each (1 in training), S source positions,
T target positions, V pieces, E embedding size, H hidden size, A attentional size. Matrices are
stored as (inputs, outputs) and applied as `x @ W`. No module keeps state between calls.
"""
