"""status.yml and its page on 200 names for five simulated workstations. It is here because it takes minutes."""

from collections import Counter

import yaml

from tests.browser import browse
from tests.live.harness.playbook import run_playbook
from tests.simulated.fleet import Fleet

KINDS = ["asking", "down", "cut-off", "away", *["healthy"] * 16]


def test_the_page_of_200_hosts(tmp_path):
    page = tmp_path / "fleet.html"
    with Fleet(tmp_path) as fleet:
        hosts = {kind: fleet.add_host(kind) for kind in set(KINDS)}
        fleet.onboard(nemoclaw_presets=["pypi"]).succeeded()
        hosts["asking"].allow_by_hand("by-hand.example")
        hosts["asking"].fetch("wanted.example")
        hosts["down"].run("systemctl stop nemoclaw-gateway-owner")
        fleet.playbook("quarantine.yml", "--limit", "cut-off").succeeded()
        hosts["away"].switch_off()
        names = {f"ws{number}": hosts[KINDS[number % 20]].variables for number in range(200)}
        fleet.inventory.write_text(yaml.safe_dump({"all": {"vars": fleet.variables, "hosts": names}}))

        files = {"nemoclaw_html_file": page, "nemoclaw_status_cache": tmp_path / "seen"}
        run_playbook(fleet, "status.yml", [], files, {}, timeout=1800).succeeded()

    with browse(page) as shown:
        health = Counter(text.split()[0] for text in shown.column(1))
        assert health == {"healthy": 170, "gateway": 10, "quarantined": 10, "unreachable": 10}
        assert shown.fits
        shown.press("unreachable")
        assert set(shown.column(0)) == {f"ws{number}" for number in range(3, 200, 20)}
        shown.press("need attention")
        shown.open_details()
        assert "wanted.example:443" in shown.text
        shown.assert_self_contained()
