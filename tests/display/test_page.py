import shutil

import pytest
from oracles import HOSTILE, IRIS, noisy
from playwright.sync_api import sync_playwright

import clusterscore as cs

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser(need):
    path = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.mark.parametrize(
    ("result", "figures", "texts"),
    [
        (
            lambda: cs.evaluate("species", "k3", data=IRIS),
            2,
            ["91% of items", "0.907", "0.389", "0.759"],
        ),
        (lambda: cs.compare("species", "k*", data=IRIS), 4, ["k3 (k = 3) is best", "0.980"]),
        (
            lambda: cs.evaluate(HOSTILE * 3, HOSTILE * 2 + HOSTILE[::-1]),
            2,
            [x.replace("\x1b", "\\x1b") for x in HOSTILE],
        ),
    ],
    ids=["report", "comparison", "hostile labels"],
)
def test_the_page_opens_offline_at_phone_width(browser, tmp_path, result, figures, texts):
    (path := tmp_path / "page.html").write_text(result().to_html(), "utf-8")
    page, events = browser.new_page(viewport={"width": 375, "height": 700}), []
    for event in ("console", "pageerror", "request"):
        page.on(event, lambda found: events.append(getattr(found, "url", found)))
    page.goto(path.as_uri())
    assert events == [path.as_uri()]
    assert all(text in page.inner_text("body") for text in texts)
    assert page.locator("figure").count() == figures
    assert (page.locator("b, image").count(), page.locator("script").count()) == (0, 1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_million_groups_make_a_small_page():
    assert len(cs.evaluate(*noisy(3_000_000, 1_100_000)).to_html().encode()) < 1_000_000


def test_a_page_does_not_name_the_folders_of_its_inputs(tmp_path):
    paths = [tmp_path / "private" / side / "labels.csv" for side in ("truth", "run")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text("1\n1\n2\n")
    page = cs.evaluate(data=paths).to_html()
    assert "run/labels.csv" in page
    assert "private" not in page


def test_a_page_is_repeatable():
    assert len({cs.evaluate("species", "k3", data=IRIS).to_html() for _ in range(2)}) == 1
