import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrbench
from ocrbench.alignment.confusions import confusions
from ocrbench.reports.diffs import diff
from sample_pages import NAMES, PLUGIN, note, write_folder, write_templated

HOSTILE = '</script></template><img src=x onerror="window.hacked=1">'


@pytest.fixture(scope="module")
def browser(unavailable):
    chromium = shutil.which("chromium")
    if not chromium:
        unavailable("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a report, and fails the test on any console message or request."""
    complaints = []

    def visit(file, **options):
        page = browser.new_page(**options)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on(
            "request",
            lambda sent: sent.url.startswith(("data:", file.as_uri())) or complaints.append(sent.url),
        )
        page.goto(file.as_uri())
        return page

    yield visit
    assert complaints == []


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    pages = write_templated(root / "oncology-faxes")
    write_folder(pages, {"poor/t2s2": f"{HOSTILE} {note(8)}", "poor/t2s3": "RAISE"})
    engines = ["parrot", "pixels:swap= mg>0 mg", "pixels:swap=dry><b>wry,filter=erase"]
    ocrbench.run(pages, engines, plugins=[PLUGIN], out=root / "run")
    ocrbench.sweep(pages, "pixels:swap= mg>0 mg", "erase", plugins=[PLUGIN], out=root / "run")
    return ocrbench.extract(root / "run")


def test_the_report_has_its_parts_in_order_and_leads_with_what_is_untrustworthy(run, visit):
    page = visit(run.report_file)
    sections = page.eval_on_selector_all("main > section", "all => all.map(each => each.id)")
    assert (
        sections
        == "verdict grid artifacts values downstream symptoms speed sweeps slices documents setup".split()
    )
    for words in ("failed on 1 of 8", "exemplar's patient data", "cut off"):
        assert words in page.inner_text("#verdict")
    assert "Larch 2" in page.inner_text("#slices")
    assert run.summary["signature"] in page.inner_text("#setup")


def test_a_silent_change_opens_beside_its_scan(run, visit):
    page = visit(run.report_file)
    link = page.locator("#values tr", has_text="60 mg").locator("a").first
    link.click()
    assert link.inner_text() in page.inner_text("#viewer h3")
    assert page.evaluate("document.querySelector('#viewer img').decode().then(() => true)")
    assert "6 mg read as 60 mg" in page.inner_text("#viewer")
    assert page.locator("#viewer .card:visible").count() == 3
    shown = page.inner_text("#viewer h3")
    page.click("#next")
    assert page.inner_text("#viewer h3") != shown


def test_hostile_text_shows_as_text(run, visit):
    page = visit(run.report_file)
    page.select_option("#document", label="poor/t2s2")
    assert HOSTILE in page.inner_text("#viewer")
    assert "pixels:swap=dry><b>wry" in page.inner_text("#grid")
    assert page.evaluate("window.hacked") is None and page.locator("img[src=x]").count() == 0
    assert "<b>" not in (run.folder / "summary.md").read_text().replace(r"\<", "")


def test_dark_on_screen_light_in_print_and_no_wider_than_a_laptop(run, visit):
    page = visit(run.report_file, color_scheme="dark", viewport={"width": 1024, "height": 700})
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate("document.documentElement.scrollWidth") <= 1024
    assert page.evaluate(background) != "rgb(255, 255, 255)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"


def test_no_text_holds_nothing_of_the_pages(run, visit, tmp_path, cli):
    assert cli("report", run.folder, "--no-text", "--out", "safe").returncode == 0
    written = "".join(file.read_text() for file in (tmp_path / "safe").iterdir())
    for secret in [
        *" ".join(NAMES).split(),
        "Warfarin",
        "t2s2",
        "oncology",
        "Larch",
        "licence",
        "data:image",
        'confusion"',
    ]:
        assert secret not in written
    assert "failed on 1 of 8" in visit(tmp_path / "safe/report.html").inner_text("#verdict")


def test_a_report_can_be_made_after_the_dataset_is_gone(tmp_path):
    run = ocrbench.run(
        write_folder(tmp_path / "pages", {"a": "ink"}), "pixels", plugins=[PLUGIN], out=tmp_path / "run"
    )
    shutil.rmtree(tmp_path / "pages")
    assert "data:image/jpeg" in ocrbench.report(run.folder, out=tmp_path / "later").report_file.read_text()


def test_the_report_does_not_grow_with_the_documents(tmp_path):
    sizes = []
    for count in (70, 700):
        pages = write_folder(tmp_path / f"pages{count}", {str(n): note(n) for n in range(count)})
        sizes.append(
            ocrbench.score_predictions(pages, pages, out=tmp_path / str(count)).report_file.stat().st_size
        )
    assert sizes[1] < 1.2 * sizes[0]


WORDS = st.lists(st.sampled_from("abcde"), max_size=12)


@given(WORDS, WORDS)
def test_a_diff_holds_the_whole_reading_and_accounts_for_the_whole_truth(truth, reading):
    runs = diff(" ".join(truth), " ".join(reading))
    assert "".join(text for kind, text in runs if kind != "lost").split() == reading
    assert sorted("".join(text for kind, text in runs if kind != "wrong").split()) == sorted(truth)


def test_confusions_are_slips_not_moved_words():
    pairs = [("the mast and harm", "the rnast and harrn"), ("alpha is beta", "beta is alpha")]
    assert confusions(pairs) == {("m", "rn"): 2}
