"""Translate with a translation memory that a test has written."""

from model.memory import Approved
from model.memory.store import Memory, Store
from model.options import Options
from model.pipeline.plan import Plan
from model.routing.route import Route


def memory_of(pairs, source_side=0):
    store = Store()
    for pair in pairs:
        store.add(*pair)
    return Memory(store, source_side)


def translate(model, pairs, text, served=None, **options):
    """Return the result for an English text, with English-German pairs as the memory."""
    direction = "en", "de"
    approved = Approved({direction: memory_of(pairs)}, {direction: served} if served else {})
    route = Route(model, *direction, approved=approved)
    [result] = Plan.for_texts([text], lambda _: route, Options(**options)).run()
    return result
