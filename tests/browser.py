"""Reports in a real browser, on screen and on paper."""

import os
import shutil
import subprocess
import unicodedata
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PHONE = {"width": 360, "height": 740}
TABLES = """tables => tables.map(table => ({
    caption: table.firstElementChild.textContent,
    rows: [...table.querySelectorAll("tr")].map(row => [...row.cells].map(cell => cell.textContent)),
}))"""


def chromium():
    """With TRACESCAPE_CHROMIUM, as in CI, a missing program is a failure and not a skip."""
    if stated := os.environ.get("TRACESCAPE_CHROMIUM"):
        return stated
    if not (shutil.which("chromium") and shutil.which("pdftotext")):
        pytest.skip("install Chromium and Poppler's pdftotext to test reports in a browser")
    return shutil.which("chromium")


@contextmanager
def opened(report, **options):
    """A page that must log no error, and ask for nothing but its own file."""
    program = chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        page, errors, requests = browser.new_page(offline=True, **options), [], []
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url.split("#")[0]))
        page.goto(report.as_uri())
        wait_for_map(page)
        yield page
        assert errors == []
        assert {url for url in requests if not url.startswith("data:")} == {report.as_uri()}


def wait_for_map(page):
    page.wait_for_selector("#viewer[aria-busy=true]", state="detached")


def sideways_overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def unprinted_rows(page):
    """The rows of which a cell is missing on A4 with 20 mm margins."""
    margin = dict.fromkeys(("top", "right", "bottom", "left"), "20mm")
    pdf = page.pdf(format="A4", margin=margin)
    # In points. Text that runs into the right margin is cut off there.
    within_margins = ["-x", "0", "-y", "0", "-W", "540", "-H", "842"]
    text = subprocess.check_output(["pdftotext", "-raw", *within_margins, "-", "-"], input=pdf)
    printed, start, missing = squeezed(text.decode()), 0, []
    tables = page.locator(".table").evaluate_all(TABLES)
    assert tables
    for table in tables:
        for cells in table["rows"]:
            # Each row must follow the one before, so that a like row elsewhere cannot stand in.
            row = squeezed("".join(cells))
            if (found := printed.find(row, start)) < 0:
                missing.append((table["caption"], cells))
            else:
                start = found + len(row)
    return missing


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def check_report(folder, subtests):
    """What holds for every report, on a phone and in print."""
    with subtests.test("report"), opened(folder / "report.html", viewport=PHONE) as page:
        assert sideways_overflow(page) <= 0
        assert page.locator("h2:not(:has(+ p))").all_inner_texts() == []
        files = page.locator(".table > :first-child a").all_text_contents()
        assert len(files) == page.locator("table").count()
        assert [name for name in files if not (folder / name).is_file()] == []
        assert unprinted_rows(page) == []
