"""Single admissions, hour by hour. The page holds patient-level data."""

from typing import Any

from crossward.config.alerts import Alerts
from crossward.config.channels import Channel
from crossward.config.inputs import Outcome
from crossward.jobs.entry import run
from crossward.replay.cases import Shown
from crossward.replay.page import page
from crossward.storage import write_text
from crossward.store import Store


def main(
    store: Store,
    output: Any,
    shown: list[Shown],
    channels: list[tuple[str, Channel]],
    simulated: list[str],
    outcome: Outcome,
    alerts: Alerts,
) -> None:
    write_text(page(store, shown, channels, simulated, outcome, alerts), output.page)


if __name__ == "__main__":
    run(main)
