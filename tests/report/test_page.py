"""The page, in a real browser."""

import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import export, low_rank, run, svd

HOSTILE = ["<script>alert(1)</script>", "[/red]", r"$\frac{$", "_\x1b[31m"]


@pytest.fixture
def open_page():
    """Opens r.html. At the end, it must have asked for nothing else and run nothing."""
    if not (chromium := shutil.which("chromium")):
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    events, address = [], Path("r.html").resolve().as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=chromium, env={**os.environ, "TMPDIR": "/tmp"}
        ).new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: events.append(message.text))
        yield lambda: page.goto(address) and page
    assert [event for event in events if not event.startswith("data:")] == [address]


def middles(page, selector):
    boxes = page.eval_on_selector_all(selector, "all => all.map(e => e.getBoundingClientRect())")
    return np.array([(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes])


def test_names_stay_text_and_rows_can_be_pointed_at(open_page):
    export("<b>.csv", pd.DataFrame(low_rank(12, 4, 2, noise=2), columns=HOSTILE).assign(kind=HOSTILE * 3))
    run("explain <b>.csv --color-by kind --supplementary kind --title <b>bold --report r.html")
    page = open_page()
    text = page.inner_text("body")
    assert all(
        name in text for name in [*HOSTILE[:3], "<b>.csv", "<b>bold", "pcacli explain", "most unusual rows"]
    )
    assert page.locator("script, b").count() == 0

    page.locator(".rows circle").nth(1).hover()
    assert page.locator(".rows circle:hover title").text_content() == "[/red] (line 3)"
    markers = middles(page, "[id^=PathCollection] > path, [id^=PathCollection] use")
    assert np.hypot(*(markers - middles(page, ".rows circle")[1]).T).min() < 2


def test_any_pair_of_components_and_the_numbers_of_the_terminal(open_page):
    values = low_rank(60, 8, 4)
    export("secret/t.csv", pd.DataFrame(values).add_prefix("c").assign(kind=list("abc") * 20))
    flags = "-k 4 --loadings --adequacy --supplementary kind --figure circle"
    text = run(
        f"explain {Path('secret/t.csv').resolve()} {flags} --report r.html --save-model=secret/m.json"
    ).text
    assert "secret" not in Path("r.html").read_text()
    page = open_page()
    lines = {" ".join(line.split()) for line in page.inner_text(".columns").splitlines()}
    with_numbers = [
        " ".join(line.split()) for line in text.splitlines() if line.startswith(("c", "kind", "all"))
    ]
    assert len(with_numbers) > 30 and set(with_numbers) <= lines

    scores = svd(values).scores
    for across, up in [(2, 4), (3, 1)]:
        page.check(f"#x{across}")
        page.check(f"#y{up}")
        x, y = middles(page, ".pair use").T
        assert np.corrcoef(x, scores[:, across - 1])[0, 1] > 0.9999 < -np.corrcoef(y, scores[:, up - 1])[0, 1]
        assert [axis.text_content().split()[-2][-3:] for axis in page.locator(".axis:visible").all()] == [
            f"PC{number}" for number in sorted([across, up])
        ]
