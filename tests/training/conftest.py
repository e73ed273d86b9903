import pytest

from training.head import budget


@pytest.fixture
def brief_head(monkeypatch):
    """For tests that read no links: a full head takes a third to a half of a toy run."""
    monkeypatch.setattr(budget, "MAX_LABELLED_PIECES", 100)
