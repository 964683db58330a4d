"""Every verb's page, in real browsers."""

import base64
import csv
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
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
OFFLINE = {"network.dns.disabled": True, "network.captive-portal-service.enabled": False}
LONG = [
    f"central memory CD{i}-positive, alpha-beta T cell of the {'very ' * 5}deep cortex"
    for i in range(40)
]
TRUTH, PRED = noisy(4000, 40)
RUNS = {LONG[i]: noisy(4000, 40, 0.7 - i / 100)[1] for i in range(4)}
LINKS = cs.links(range(3999), range(1, 4000), np.linspace(0, 1, 3999))
RESULTS = {
    "report": lambda: cs.evaluate(np.array(LONG)[TRUTH], PRED - 1),
    "hostile": lambda: cs.evaluate(HOSTILE * 3, HOSTILE * 2 + HOSTILE[::-1]),
    "comparison": lambda: cs.compare(TRUTH, RUNS | {"merged": PRED // 2}, by="fowlkes_mallows"),
    "sweep": lambda: cs.sweep(np.sort(TRUTH), LINKS),
    "study": lambda: cs.benchmark(TRUTH, RUNS, per=np.arange(4000) % 7, show=["nmi", "pair_f1"]),
    "change": lambda: cs.diff(np.array([*HOSTILE, *LONG])[TRUTH], PRED // 2),
    "segments": lambda: cs.evaluate(TRUTH, PRED, segments=np.array(LONG)[np.arange(4000) % 9]),
    "parts": lambda: cs.evaluate(TRUTH, PRED, per=np.arange(4000) % 70),
    "sample": lambda: cs.evaluate(
        np.where(np.arange(4000) % 9, np.nan, TRUTH), PRED, sample="within_clusters"
    ),
    "judged": lambda: cs.evaluate(
        cs.judged(range(99), range(1, 100), np.arange(99) % 2), PRED // 20
    ),
    "covers": lambda: cs.overlap(np.array(LONG)[TRUTH], PRED),
}
# Text that is too small, or that ends outside the page and is in no picture that scrolls.
UNREADABLE = """() => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode()) {
    const node = walker.currentNode, range = document.createRange(), parent = node.parentElement;
    range.selectNode(node);
    const box = range.getBoundingClientRect(), frame = parent.closest(".scroll");
    if (!node.data.trim() || !box.width) continue;
    const scrolls = (frame && getComputedStyle(frame).overflowX === "auto")
      || getComputedStyle(parent).textOverflow === "ellipsis";
    const isOutside = box.left < 0 || box.right > document.documentElement.clientWidth + 1;
    const isSmall = parseFloat(getComputedStyle(parent).fontSize) < 10;
    if (isSmall || (isOutside && !scrolls)) found.push(node.data);
  }
  return found;
}"""


@pytest.fixture(scope="module")
def browser(need):
    path = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def firefox(need, tmp_path_factory):
    """Playwright cannot drive Debian's build, so this goes through Mozilla's own client."""
    from marionette_driver.marionette import Marionette

    path = need(shutil.which("firefox-esr"), "Firefox")
    log = tmp_path_factory.mktemp("firefox") / "gecko.log"  # Marionette deletes this path first
    client = Marionette(bin=path, headless=True, prefs=OFFLINE, gecko_log=str(log))
    client.start_session()
    yield client
    client.quit(in_app=False)
    client.cleanup()


@pytest.fixture
def show(tmp_path):
    pages = []

    def show(browser, result, width=360, **options):
        (path := tmp_path / "page.html").write_text(result.to_html(), "utf-8")
        pages.append(page := browser.new_page(viewport={"width": width, "height": 700}, **options))
        events = []
        for event in ("console", "pageerror", "request"):
            page.on(event, lambda found: events.append(getattr(found, "url", found)))
        page.goto(path.as_uri())
        assert set(map(str, events)) <= {path.as_uri(), "data:,"}
        return page

    yield show
    for page in pages:
        page.close()


@pytest.mark.parametrize("verb", RESULTS)
def test_each_page_is_readable_on_a_phone(browser, show, verb):
    result = RESULTS[verb]()
    page = show(browser, result)
    assert result.summary() in page.inner_text("header")
    assert page.evaluate(UNREADABLE) == []
    assert page.locator("figure").count() > 0
    assert (page.locator("b, image").count(), page.locator("script").count()) == (0, 1)


@pytest.mark.parametrize("verb", RESULTS)
def test_nothing_is_cut_off_on_paper(browser, show, verb):
    page = show(browser, RESULTS[verb](), width=718)  # A4, less its margins
    page.emulate_media(media="print")
    assert page.evaluate(UNREADABLE) == []


def test_search_sort_and_open_by_keyboard(browser, show):
    truth, pred = noisy(9000, 200)
    report = cs.evaluate(truth, pred)
    page = show(browser, report, width=1000)
    section = section_of(page, "Clusters")
    names = section.locator("tbody tr:visible th")
    assert section.locator("output").inner_text() == "25 of 200 rows"
    section.locator("input").focus()
    page.keyboard.type("60")
    holders = {str(x) for x in pred[truth == 60]}
    assert (names.first.inner_text(), set(names.all_inner_texts())) == ("60", holders)
    assert (
        section.locator(".found:visible").count() >= len(holders) - 5
    )  # the rest are in the brief
    section.locator("summary").first.focus()
    page.keyboard.press("Enter")
    parts = section.locator("tbody tr").first.locator("td").last.inner_text()
    assert sum(map(int, re.findall(r"(\d+) of", parts))) == (pred == 60).sum()
    section.locator("input").fill("")
    section.locator("button.more").click()
    section.get_by_label("Sort by size").focus()
    for _ in range(2):
        page.keyboard.press("Enter")
    sizes = {str(x.label): x.size for x in report.clusters}
    assert [sizes[x] for x in names.all_inner_texts()] == sorted(sizes.values(), reverse=True)
    assert 0 <= names.first.bounding_box()["y"] < 700


def test_a_table_is_copied_and_saved_with_its_names_as_text(browser, show):
    page = show(browser, RESULTS["hostile"](), permissions=["clipboard-read", "clipboard-write"])
    section = section_of(page, "Clusters")
    section.get_by_text("Copy as CSV").click()
    section.get_by_text("Copied 8 rows").wait_for()
    header, *rows = csv.reader(page.evaluate("navigator.clipboard.readText()").splitlines())
    assert (header, {len(row) for row in rows}) == (["cluster", "size", "purity", "holds"], {4})
    assert "'=1+1" in [row[0] for row in rows]
    with page.expect_download() as saved:
        section.get_by_text("Save as CSV").click()
    assert list(csv.reader(saved.value.path().read_text("utf-8-sig").splitlines())) == [
        header,
        *rows,
    ]


def test_a_sweep_says_what_a_threshold_gives(browser, show):
    links = cs.links(list("acgde"), list("bdaef"), [0.9, 0.8, 0.7, 0.6, 0.5])
    section = section_of(
        show(browser, cs.sweep(dict(zip("abcdefg", "0011112", strict=True)), links)), "Cuts"
    )
    section.locator("input").fill("0.75")
    assert section.locator("tbody tr:visible th").all_inner_texts() == ["0.8"]


def sheets_of(pdf, need):
    need(shutil.which("pdftotext"), "pdftotext")
    text = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True
    )
    return text.stdout.decode().split("\f")


def repeats_its_headings(sheets):
    """On the sheet after the one where the list of parts starts."""
    start = next(i for i, sheet in enumerate(sheets) if re.search(r"part +items", sheet))
    return re.match(
        r"\s*part +items +k +Purity", sheets[start + 1]
    ) and "11 more rows are left out" in "".join(sheets)


def test_headings_repeat_on_paper_and_long_tables_stop(browser, show, need):
    assert repeats_its_headings(sheets_of(show(browser, RESULTS["parts"]()).pdf(format="A4"), need))


def in_firefox(firefox, result, folder):
    """In a frame, as its window cannot be as narrow as a phone."""
    (folder / "page.html").write_text(result.to_html(), "utf-8")
    (folder / "phone.html").write_text('<iframe src="page.html" width="360" height="700"></iframe>')
    firefox.navigate((folder / "phone.html").as_uri())
    firefox.switch_to_frame(0)
    return firefox.execute_script


def test_headings_repeat_on_paper_in_firefox(firefox, tmp_path, need):
    (path := tmp_path / "page.html").write_text(RESULTS["parts"]().to_html(), "utf-8")
    firefox.navigate(path.as_uri())
    pdf = base64.b64decode(firefox._send_message("WebDriver:Print", {}, key="value"))
    assert repeats_its_headings(sheets_of(pdf, need))


@pytest.mark.parametrize("verb", RESULTS)
def test_each_page_is_readable_in_firefox(firefox, tmp_path, verb):
    run = in_firefox(firefox, RESULTS[verb](), tmp_path)
    assert run(f"return [innerWidth, ({UNREADABLE})()]") == [360, []]
    assert run("return performance.getEntriesByType('resource').length") == 0


def test_search_sort_and_copy_by_keyboard_in_firefox(firefox, tmp_path):
    report = cs.evaluate(*noisy(9000, 90))
    enter = "\ue007"
    run = in_firefox(firefox, report, tmp_path)
    names = (
        "return [...document.querySelectorAll('#part3 tbody tr:not([hidden]) th')].map((cell) => "
        "cell.textContent)"
    )
    firefox.find_elements("css selector", "#part3 th button")[1].send_keys(enter)
    sizes = {str(x.label): x.size for x in report.clusters}
    assert [sizes[x] for x in run(names)] == sorted(sizes.values())[:25]
    firefox.find_element("css selector", "#part3 input").send_keys("60")
    assert run(names)[0] == "60"
    table = run("return asCsv([...document.querySelector('#part3 table').rows])", sandbox=None)
    assert {len(row) for row in csv.reader(table.splitlines())} == {4}


def test_a_page_is_whole_with_scripts_off(browser, show):
    text = show(browser, RESULTS["hostile"](), java_script_enabled=False).inner_text("body")
    assert all(label.replace("\x1b", "\\x1b") in text for label in HOSTILE)


def test_a_curve_is_drawn_where_its_values_are(browser, show):
    page = show(browser, cs.sweep(list("aab"), [[0, 1, 1, 2], [2, 3, 2, 3]]))
    purity = page.locator("figure svg path").nth(1).get_attribute("d")
    assert list(map(float, purity[1:].split())) == [0, 33.33, 50, 0, 100, 0]


def test_a_million_groups_make_a_small_page(browser, show):
    report = cs.evaluate(*noisy(3_000_000, 1_100_000))
    assert len(report.to_html().encode()) < 5_000_000
    assert (
        f"2,000 are listed, and {report.k - 2000:,} are left out" in show(browser, report).content()
    )


def test_a_ranking_shows_its_rival_and_its_winner_s_notes():
    page = cs.compare("species", "k*", data=IRIS).to_html()
    assert "How k4 differs" in page
    assert "1 split (into 2" in page
    assert "no better than random" in cs.compare(TRUTH, [PRED[::-1], TRUTH[::-1]]).to_html()


@pytest.mark.parametrize("policy", [None, "drop"])
def test_noise_is_named_and_scored_under_each_policy(policy):
    page = cs.evaluate(TRUTH, PRED - 1, unassigned=policy).to_html().partition("<h2>Outliers")[2]
    assert "the outlier label -1" in page
    for other in "cluster", "singletons", "drop":
        assert f"{cs.evaluate(TRUTH, PRED - 1, unassigned=other).purity:.3f}" in page


def test_a_page_does_not_name_the_folders_of_its_inputs(tmp_path):
    paths = [tmp_path / "private" / side / "labels.csv" for side in ("truth", "run")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text("1\n1\n2\n")
    page = cs.evaluate(data=paths).to_html()
    assert "run/labels.csv" in page
    assert "private" not in page


def test_pages_are_repeatable_in_threads():
    before = dict(matplotlib.rcParams)
    with ThreadPoolExecutor(4) as pool:
        pages = set(pool.map(lambda _: cs.evaluate("species", "k3", data=IRIS).to_html(), range(8)))
    assert (len(pages), dict(matplotlib.rcParams)) == (1, before)


def section_of(page, title):
    return page.locator("section", has=page.locator("h2", has_text=title))


def test_one_row_describes_one_cluster_and_outliers_are_one_part():
    truth = ["a"] * 50 + ["b"] * 300
    text = cs.evaluate(
        truth, [0] * 5 + [1] * 3 + [-1] * 42 + [0] * 300, unassigned="singletons"
    ).to_text(width=200)
    assert re.search(
        r"a +50 +1 +0.060 +1.000 +0.113 +42 unassigned, 5 in cluster 0, 3 in cluster 1", text
    )
