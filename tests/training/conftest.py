import pytest

from training import stage


@pytest.fixture
def brief_head(monkeypatch):
    """For tests that read no links: a full head takes a third to a half of a toy run."""
    monkeypatch.setattr(stage, "MAX_PIECES", 100)
