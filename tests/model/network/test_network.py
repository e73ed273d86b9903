"""The network against slow loops written from the paper's equations."""

import math

import pytest
import torch
from torch.testing import assert_close

from model.network.attention import LOCATIONS, Attention
from model.network.encoder import Encoder
from model.network.graphs import EncoderGraph, StepGraph
from model.network.network import Network
from tests.toy import ATTENTIONS, PAPER, architecture

LENGTHS = torch.tensor([4, 9, 1, 7])


def lively(module):
    """With weights large enough that a mistake shows."""
    with torch.no_grad():
        for weight in module.parameters():
            weight.normal_(std=0.5)
    return module.eval()


def slow_attention(attention, h, states, t):
    """`a_t` and `p_t` for one decoder state and one sentence's states, position by position."""
    size, window = len(states), attention.window

    def score(s):
        match attention.score:
            case "dot":
                return h.dot(states[s])
            case "general":
                return h.dot(attention.w_source.T @ states[s])
            case "concat":
                w_a = torch.cat([attention.w_target, attention.w_source]).T
                return attention.v_a[:, 0].dot(torch.tanh(w_a @ torch.cat([h, states[s]])))
            case "location":
                return attention.w_target.T[s].dot(h)

    p, seen = 0, range(size)
    if attention.kind == "local-m":
        p = min(t, size - 1)
    if attention.kind == "local-p":
        p = size * torch.sigmoid(attention.v_p[:, 0].dot(torch.tanh(attention.w_p.T @ h))).item()
    if attention.kind != "global":
        centre = min(math.floor(p), size - 1)
        seen = [s for s in seen if centre - window <= s <= centre + window]
    total = sum(math.exp(score(s)) for s in seen)
    weights = [math.exp(score(s)) / total if s in seen else 0.0 for s in range(size)]
    if attention.kind == "local-p":
        weights = [
            a * math.exp(-((s - p) ** 2) / (2 * (window / 2) ** 2)) for s, a in enumerate(weights)
        ]
    return torch.tensor(weights), float(p)


def slow_lstm(x, h, c, weight):
    i, f, g, o = (weight @ torch.cat([x, h])).chunk(4)
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return o.sigmoid() * c.tanh(), c


def slow_encoder(encoder, inputs):
    """One sentence's top states in source order, and each layer's last (h, c)."""
    finals = []
    for layer in range(encoder.depth):
        outputs, last = [], []
        for backwards, lstms in zip(encoder.backwards, encoder.directions, strict=True):
            lstm, states = lstms[layer], []
            h = c = torch.zeros(lstm.hidden_size)
            for x in inputs.flip(0) if backwards else inputs:
                h, c = slow_lstm(x, h, c, torch.cat([lstm.weight_ih_l0, lstm.weight_hh_l0], 1))
                states.insert(0 if backwards else len(states), h)
            outputs.append(torch.stack(states))
            last.append(torch.stack([h, c]))
        inputs = torch.cat(outputs, 1)
        finals.append(tuple(torch.cat(last, 1)))
    return inputs, finals


@pytest.mark.parametrize(("kind", "score"), ATTENTIONS[1:])
@pytest.mark.parametrize("t", [0, 3, 20])
@torch.no_grad()
def test_attention(kind, score, t):
    attention = lively(Attention(architecture(kind, score)))
    h, states = torch.randn(4, 3, 12), torch.randn(4, 11, 12)
    weights, centres = attention(
        h, attention.keys(states), torch.arange(11), LENGTHS, torch.full((4,), t)
    )
    for row, size in enumerate(LENGTHS):
        assert not weights[row, :, size:].any()
        for k in range(3):
            expected, p = slow_attention(attention, h[row, k], states[row, :size], t)
            assert_close(weights[row, k, :size], expected)
            assert centres[row, k].item() == pytest.approx(p, abs=1e-5)


@torch.no_grad()
def test_the_location_score_ignores_positions_that_it_has_no_weights_for():
    attention, size = Attention(architecture("global", "location")), LOCATIONS + 9
    inputs = torch.randn(1, 1, 12), torch.zeros(1, size, 12), torch.arange(size)
    weights, _ = attention(*inputs, torch.tensor([size]), torch.tensor([0]))
    assert weights[0, 0, :LOCATIONS].all()
    assert not weights[0, 0, LOCATIONS:].any()


@pytest.mark.parametrize("direction", ["forward", "reversed", "bidirectional"])
@torch.no_grad()
def test_the_encoder_reads_ragged_rows_as_it_would_each_alone(direction):
    encoder = lively(Encoder(architecture(encoder=direction), dropout=0))
    embedded = torch.randn(4, 11, 8)
    states, hidden, cell = encoder(embedded, LENGTHS)
    for row, size in enumerate(LENGTHS):
        expected, finals = slow_encoder(encoder, embedded[row, :size])
        assert_close(states[row, :size], expected)
        assert_close([(h[row], c[row]) for h, c in zip(hidden, cell, strict=True)], finals)


@pytest.mark.parametrize("direction", ["forward", "reversed", "bidirectional"])
def test_a_row_has_the_same_gradient_however_much_padding_comes_before_it(direction):
    encoder = Encoder(architecture(encoder=direction), dropout=0).train()
    for name, weight in encoder.named_parameters():
        if "weight_hh" in name:  # As after long training, zero is an unstable state.
            torch.nn.init.eye_(weight.detach().chunk(4)[2]).mul_(8)
    embedded, weights = torch.randn(1, 245, 8), list(encoder.parameters())
    padded = encoder(embedded, torch.tensor([9]))[0][0, :9]
    alone = slow_encoder(encoder, embedded[0, :9])[0]
    gradients = (torch.autograd.grad(states.sum(), weights) for states in (padded, alone))
    assert_close(*gradients, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize("kind", ["none", "global", "local-m", "local-p"])
@pytest.mark.parametrize("input_feeding", [True, False])
@torch.no_grad()
def test_the_papers_model(kind, input_feeding):
    network = lively(Network(architecture(kind, **PAPER, input_feeding=input_feeding)))
    decoder = network.decoder
    source, previous = torch.randint(300, (7,)), torch.randint(300, (9,))
    logits = network.logits(network(source[None], torch.tensor([7]), previous[:, None]))[:, 0]

    states, layers = slow_encoder(network.encoder, network.source_embedding[source])
    weights = [torch.cat([decoder.w_embedding, decoder.w_loop[0]]).T, decoder.w_loop[1].T]
    ht = torch.zeros(12)
    for t, piece in enumerate(previous):
        x = torch.cat([network.target_embedding[piece], ht][: 1 + input_feeding])
        for layer, weight in enumerate(weights):
            layers[layer] = slow_lstm(x, *layers[layer], weight)
            x = ht = layers[layer][0]
        if kind != "none":
            context = slow_attention(decoder.attention, x, states, t)[0] @ states
            w_c = torch.cat([decoder.w_context, decoder.w_loop[2]]).T
            ht = torch.tanh(w_c @ torch.cat([context, x]))
        assert_close(logits[t], network.output @ ht, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("kind", "score"), ATTENTIONS)
@torch.no_grad()
def test_stepping_one_sentence_equals_the_training_pass_over_a_padded_batch(kind, score):
    network = lively(Network(architecture(kind, score)))
    source, previous = torch.randint(300, (4, 12)), torch.randint(300, (6, 4))
    expected = network.logits(network(source, LENGTHS, previous)).log_softmax(-1)
    for row, length in enumerate(LENGTHS[:, None]):
        keys, values, state = EncoderGraph(network)(source[row, None, :length], length)
        for t in range(6):
            inputs = previous[t, row].view(1, 1), torch.tensor([t]), state, keys, values, length
            log_probs, _, _, state = StepGraph(network)(*inputs)
            assert_close(log_probs[0, 0], expected[t, row], atol=1e-4, rtol=0)


@pytest.mark.parametrize(("kind", "score"), ATTENTIONS)
def test_deferred_gradients_equal_autograds(kind, score, monkeypatch):
    network = lively(Network(architecture(kind, score, decoder_layers=2)))
    inputs = torch.randint(300, (4, 9)), LENGTHS, torch.randint(300, (6, 4))

    def gradients():
        return torch.autograd.grad(
            network.logits(network(*inputs)).sin().sum(), list(network.parameters())
        )

    deferred = gradients()
    monkeypatch.setattr("model.network.decoder.Deferred", lambda matrix: matrix)
    assert_close(deferred, gradients(), atol=1e-3, rtol=1e-3)
    assert all(gradient.any() for gradient in deferred)


def test_dropout_acts_in_training_only():
    network = Network(architecture(), dropout=0.3)
    inputs = torch.randint(300, (4, 9)), LENGTHS, torch.randint(300, (6, 4))
    assert not torch.equal(network.train()(*inputs), network(*inputs))
    assert torch.equal(network.eval()(*inputs), network(*inputs))
