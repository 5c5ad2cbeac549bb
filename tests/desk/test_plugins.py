"""The dashboard and the API take a user's class only from the settings."""

import requests
from stories import CLAIM
from waiting import eventually

from stancehouse.dashboards.errands import Errands


def test_a_class_is_never_taken_from_a_request(dashboard, warehouse, monkeypatch):
    workspace, orders = warehouse.workspace, []
    monkeypatch.setattr(
        Errands, "_run", lambda _, job: orders.append(job.parameters["request"].contents.order)
    )
    mark = workspace.root / "imported"
    workspace.plugins.mkdir()
    (workspace.plugins / "mine.py").write_text(f"open({str(mark)!r}, 'w').close()")
    url = dashboard()
    naming = dict.fromkeys(("class", "engine", "engines", "model"), "mine:Mine")

    assert requests.post(f"{url}/api/claims", json={"text": CLAIM} | naming).status_code == 422
    assert requests.post(f"{url}/api/claims", json={"text": CLAIM}, params=naming).ok
    assert requests.get(url, naming).ok
    assert [(order.engines, order.model) for order in eventually(lambda: orders)] == [(None, None)]
    assert not mark.exists()

    workspace.settings_file.write_text("engines.mine.class = 'mine:Mine'")
    # The class is missing from its module, which the Overview says.
    assert "load mine:Mine" in requests.get(url).text
    assert mark.exists()
