"""A port's web page in a real browser, and its SARIF against the standard's schema."""

import json
import os
import shutil
from pathlib import Path
from urllib.parse import unquote_to_bytes

import jsonschema
import pytest
import vendor
from playwright.sync_api import sync_playwright

ROOT = "<i>it's &amp; $& {0}"
# Each file's name, and how the page must show it.
NAMES = {
    "</title></style></script><script>alert(1)</script>.cu": None,
    '" onmouseover="alert(2)" x=\'.cu': None,
    "<img src=x onerror=alert(3)><!--.cu": None,
    "[a](javascript:alert(4)) 100%25 #?&lt;.cu": None,
    "日本語 😀.cu": None,
    "w" * 250 + ".cu": None,
    "txt\u202e.cu": "txt<U+202E>.cu",
    "two\nlines\x1b[2J.cu": "two<U+000A>lines<U+001B>[2J.cu",
    os.fsdecode(b"caf\xe9.cu"): "caf<E9>.cu",
}
LINE = "/* 😀 </code></pre><svg onload=alert(5)> &amp; */ cuParamSetSize(f, 1);"
SOURCE = f"#include <npp.h>\n{LINE}\n"


@pytest.fixture(scope="module")
def reports(crosswave, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    files = dict.fromkeys(NAMES, SOURCE) | {"<u>ready/fine.cu": "cudaError_t status;\n"}
    files["Makefile"] = "NVCCFLAGS = -arch=sm_80 -odir=<script>alert(6)</script>{2}[a](b)\n"
    for name, text in files.items():
        (folder / ROOT / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / ROOT / name).write_text(text)
    views = ("--html", "port.html", "--sarif", "port.sarif", "--json")
    done = crosswave("port", ROOT, "-o", "<s>out", *views, cwd=folder)
    return folder, json.loads(done.stdout)["findings"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, reports):
    """The page may load nothing else, open no dialog and log no error."""
    address, events = (reports[0] / "port.html").as_uri(), []

    def open_with(**options):
        page = browser.new_page(offline=True, **options)
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield open_with
    for context in browser.contexts:
        context.close()
    assert events == [address]


def test_names_and_sources_stay_text_even_without_the_pages_policy(open_page):
    page = open_page(bypass_csp=True)

    shown = page.locator("#to-do .file .name").all_text_contents()
    attributes = page.evaluate(
        "[...document.querySelectorAll('*')].flatMap((each) => each.getAttributeNames())"
    )

    assert sorted(shown) == sorted(["Makefile", *(as_ or name for name, as_ in NAMES.items())])
    assert page.title() == f"Port of {ROOT} to HIP"
    assert page.locator("pre code").all_text_contents().count(LINE) >= len(NAMES)
    assert page.locator("script, style, svg").count() == 3
    assert page.locator("img, i, s, u").count() == 0
    assert not [name for name in attributes if name.startswith("on")]


def test_the_filter_finds_files_by_path_and_by_finding(open_page):
    page = open_page()

    for words, expected in {"<U>READY": ["fine.cu"], "hipcc odir": ["Makefile"], "(.*": []}.items():
        page.get_by_role("searchbox").fill(words)

        assert page.locator(".file .name:visible").all_text_contents() == expected


def test_the_page_reads_on_a_phone_without_its_script(open_page, reports):
    page = open_page(java_script_enabled=False, viewport={"width": 360, "height": 640})
    file = page.locator("details.file", has_text="w" * 250)

    assert not file.locator("mark").first.is_visible()
    file.locator("summary").click()

    first = next(finding for finding in reports[1] if finding["path"].startswith("www"))
    assert first["message"] in file.inner_text()
    assert first["hint"] in file.inner_text()
    assert page.locator("#summary h2").inner_text() == f"1 of {len(NAMES) + 2} files is ready"
    assert not page.get_by_role("searchbox").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_sarif_follows_the_schema_and_points_at_the_text(reports):
    log = json.loads((reports[0] / "port.sarif").read_text())
    schema = json.loads(vendor.sarif_schema().read_text())

    jsonschema.validate(log, schema)

    (run,) = log["runs"]
    assert log["$schema"] == schema["id"]
    assert len(run["results"]) == len(reports[1]) > len(NAMES)
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        place = result["locations"][0]["physicalLocation"]
        file, region = place["artifactLocation"], place["region"]
        uri = run["originalUriBaseIds"][file["uriBaseId"]]["uri"] + file["uri"]
        path = Path(os.fsdecode(unquote_to_bytes(uri.removeprefix("file://"))))
        line = path.read_text().splitlines()[region["startLine"] - 1]
        marked = line[region["startColumn"] - 1 : region["endColumn"] - 1]
        assert marked == region["snippet"]["text"]
    assert any(r"{{2}}\[a\](b)" in result["message"]["text"] for result in run["results"])
