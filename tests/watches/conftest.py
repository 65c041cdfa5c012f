import pytest

from tests.watches.town import retells, toll


@pytest.fixture(autouse=True)
def tolls(world, monkeypatch):
    """The address of the page that has the toll."""
    monkeypatch.setattr("breezed.actors.shared.QUIET_SECONDS", 0.02)
    world.models["chat"] = retells
    return world.site("Tolls", toll(47), date="2026-03-01")
