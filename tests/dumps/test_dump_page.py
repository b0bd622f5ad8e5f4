"""The HTML dump, in a browser."""

import shutil

import pytest
from dumped_kernels import HOSTILE, PRODUCT, hostile, traced
from playwright.sync_api import expect, sync_playwright

import nki_roundtrip as rt

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*OFFLINE.split(), "--disable-sync"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a function's page, which may neither fail nor ask for anything else."""
    page, file = browser.new_page(viewport={"width": 1500, "height": 900}, offline=True), tmp_path / "dump.html"
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def open_page(function, focus=None):
        file.write_text(rt.dump(function, "html", focus), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert errors == [] and requests == [file.as_uri()]


def expect_selected(page, source, printed, node):
    for pane, text in (("#source", source), ("#printed", printed), ("#graph", node)):
        expect(page.locator(f"{pane} .selected")).to_contain_text(text)


def test_clicking_through_the_page(show, tmp_path):
    page = show(traced(tmp_path / "k.py", PRODUCT.replace("other, unrelated", "other[:9], unrelated[:9]")))
    page.click("#source .line:has-text('total +=')")
    expect_selected(page, "total +=", "nisa.nc_matmul(left, left)", "nc_matmul")
    expect(page.locator("#panel")).to_contain_text("accumulator on total, carried by k")
    expect(page.locator("#panel")).to_contain_text("runs 3 times: about 768 cycles on tensor")
    page.click("#printed .line:has-text('nl.exp')")
    expect_selected(page, "return nl.exp(tile)", "nl.exp", "activation exp")
    expect(page.locator("#source .related")).to_contain_text("squash(total)")
    page.click(".row:has-text('unrelated')")
    expect_selected(page, "nl.load(b)", "nl.load(b)", "unrelated")

    page.click(".row:has-text('for k') .toggle")
    expect(page.locator(".row:has-text('for k')")).to_contain_text("2 inside")
    expect(page.locator(".row:has-text('nc_matmul')")).to_have_count(0)
    page.fill("#search", "left")  # It unfolds the loop.
    expect(page.locator("#matches")).to_have_text("2 found")
    page.press("#search", "Enter")
    expect_selected(page, "total +=", "nc_matmul", "nc_matmul")
    expect(page.locator(".edge.ordering")).to_have_count(0)
    page.check("#ordering")
    expect(page.locator(".edge.ordering")).to_have_count(2)

    page.click("#tabs >> text=Engines")
    page.click(".load.scalar .piece")
    expect_selected(page, "nl.exp", "nl.exp", "activation exp")
    page.click("#tabs >> text=Memory")
    expect(page.locator("#panel")).to_contain_text("at most 256 of 180,224 bytes")
    page.locator(".profile.psum .piece").nth(1).click()
    expect_selected(page, "total +=", "nc_matmul", "nc_matmul")
    page.click("#tabs >> text=Findings")
    page.click(".finding:has-text('`other`') .link")
    expect(page.locator("#source .selected")).to_contain_text("other")
    expect(page.locator("#source .selected:is(.error, .warning)")).to_have_count(1)

    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 29)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_strings_stay_text_in_every_panel(show, tmp_path):
    page = show(hostile(tmp_path), focus=HOSTILE)
    page.click("#source .line:has-text('nisa.dma_copy(tile')")
    for tab in ("Selection", "Engines", "Memory", "Findings", "Tensors"):
        page.click(f"#tabs >> text={tab}")
        assert page.locator("script").count() == 2 and page.locator("img, #files b, #panel .link b").count() == 0
    assert HOSTILE in page.locator("#panel td").all_text_contents()
    assert page.title().startswith(HOSTILE.partition("\n")[0])
    expect(page.locator("#source")).to_contain_text("# </script><img src=x")
