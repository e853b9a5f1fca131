"""The report's page, as headless Chromium shows it."""

import os
import shutil

import pytest

import pnm_ray
from pnm_ray.lang import registry
from tests.align.speech import write_rows
from tests.segment.made import aligned_row, write_aligned

MARKUP = "</textarea></script><img src=x onerror=alert(1)>{{7*7}}"
SCRIPT = "_0.5 One two three four. _0.4 Five -very sticks? ~1 eight. _0.4 Nine ten eleven twelve. _0.5"
AUDIO = "document.querySelector('audio')"
WATCH = """
    window.lit = new Set();
    const note = () => document.querySelectorAll(".lit").forEach((word) => window.lit.add(word.textContent));
    new MutationObserver(note).observe(document.body, {attributes: true, subtree: true});
"""
FLAGS = [
    *"--headless --disable-gpu --disable-quic --no-first-run --disable-sync --mute-audio".split(),
    *("--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"),
]


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in [*FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


@pytest.fixture
def show(browser, pnm):
    """Report on an output, check what holds for every page, and give a function from a selector to its texts."""

    def run(output, *options):
        result = pnm("report", output, *options)
        assert result.returncode == 0, result.stderr
        browser.get(f"file://{output}.html")
        for width in (360, 1280):
            size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
            assert browser.execute_script("return document.documentElement.scrollWidth") <= width
        assert browser.execute_script("return [document.images.length, performance.getEntriesByType('resource')]") == [
            0,
            [],
        ]
        assert not browser.get_log("browser")
        script = "return [...document.querySelectorAll(arguments[0])].map((item) => item.textContent.trim())"
        return lambda selector: browser.execute_script(script, selector)

    return run


def test_an_aligned_row_plays_with_its_words_lighting_up(browser, show, tmp_path):
    from selenium.webdriver.support.wait import WebDriverWait

    rows = [
        aligned_row("One two.", id="fine", speaker="anna"),
        aligned_row(SCRIPT, 2, id=MARKUP, speaker=MARKUP) | {"score": 0.2},
        {"audio_filepath": "x.wav", "text": "x", "error": f"missing audio: {MARKUP}"},
    ]
    texts = show(write_aligned(tmp_path, rows)[0])
    assert (
        texts("dd") == ["0.00", "3", "1", "1", "1", "0:00:01"]
        and MARKUP in texts("td")
        and texts(".bars bdi")[0].startswith(MARKUP[:30])
    )
    assert texts("article bdi") == [f"Row 2: {MARKUP}, at 0:00:02", "Row 1: fine"]
    assert texts(".reasons")[0] == "1 word not spoken; 1.0 s of untranscribed speech; 1 word with a low score"
    assert texts(".words .unspoken, .words .doubtful, .words .speech") == ["very", "sticks", "speech, 1.0 s"]
    # A busy machine may miss a word, so the page itself notes each that lights up.
    browser.execute_script(WATCH)
    browser.find_element("xpath", "//span[text()='Nine']").click()
    WebDriverWait(browser, 30, 0.1).until(lambda _: browser.execute_script(f"return {AUDIO}.ended"))
    lit = browser.execute_script("return [...window.lit]")
    assert lit and lit == [word for word in ("Nine", "ten", "eleven", "twelve.") if word in lit]
    assert browser.execute_script(f"return {AUDIO}.duration") == pytest.approx(8.3, abs=0.1)
    browser.find_element("css selector", ".play").click()
    WebDriverWait(browser, 30, 0.1).until(lambda _: browser.execute_script("return window.lit.size") > len(lit))


def test_a_long_recording_shows_its_worst_places_and_its_clips_what_was_dropped(show, tmp_path):
    source, _ = write_aligned(tmp_path, [aligned_row(f"{'A b c d. _0.5 ' * 16} {SCRIPT} {'E f g h. _0.5 ' * 3}")])
    assert show(source)("article bdi") == ["Row 1: book.wav, at 0:00:40"]
    pnm_ray.segment(source, tmp_path / "clips")
    texts = show(tmp_path / "clips")
    assert texts("dd")[2] == "21" and texts(".reasons")[0].startswith("dropped: wrong word; 1 word not spoken")
    assert texts(".words")[0] == "Five very sticks speech, 1.0 s eight." and len(texts("audio")) == 11
    source.unlink()
    assert "the alignment has moved" in show(tmp_path / "clips")(".reasons")[0]


@pytest.mark.parametrize("form", ["plain", "ids"])
def test_labels_show_coverage_and_a_lexicon_to_correct(pnm, show, tmp_path, form):
    lines = ["He met Zörblax twice.", f"Zörblax ☃ 漢 {MARKUP}", None]
    pnm(
        "label",
        write_rows(tmp_path / "in.jsonl", [{"text": line} for line in lines]),
        tmp_path / "out",
        "--format",
        form,
    )
    texts = show(tmp_path / "out")
    assert "HH" in texts(".bars bdi") and "ZH" in texts("section .note")[0].partition("Missing")[2]
    assert "He met Zörblax twice." in texts("td") and any("漢 </textarea>" in cell for cell in texts("td"))
    (tmp_path / "own.dict").write_text("\n".join(texts("textarea")))
    assert registry.find("en").own_lexicon(str(tmp_path / "own.dict"))["zorblax"].startswith("Z AO1 R")


def test_decodings_show_error_rates_confusions_and_the_worst_rows(pnm, show, tmp_path):
    pairs = [("the cat sat", "the cat sat"), ("the dog ran home", "the frog ran")]
    rows = [{"phonemes": pnm_ray.label(said), "reference": wanted} for said, wanted in pairs]
    pnm("decode", write_rows(tmp_path / "in.jsonl", rows), tmp_path / "out.csv")
    texts = show(tmp_path / "out.csv")
    assert texts("dd")[0] == "33.3%" and {"frog → dog", "∅ → home"} <= set(texts(".bars bdi"))
    assert texts(".words .unspoken, .words .added") == ["frog", "dog", "home"]
    pnm("decode", write_rows(tmp_path / "bare.jsonl", [{"phonemes": rows[0]["phonemes"]}]), tmp_path / "bare")
    assert "need references" in show(tmp_path / "bare")("section .note")[0]


def test_a_training_run_shows_its_summary(show, tmp_path):
    write_rows(tmp_path / "model/_job.json", [{"job": "train", "options": {"steps": 7}}])
    write_rows(tmp_path / "model/_summary.json", [{"failed": 0, "loss": 0.25}])
    assert show(tmp_path / "model")("td") == ["failed", "0", "loss", "0.25", "steps", "7"]


def test_a_page_replaces_no_file_of_the_users(pnm, tmp_path):
    source, _ = write_aligned(tmp_path, [aligned_row(SCRIPT)])
    (tmp_path / "mine.html").write_text("mine")
    assert pnm("report", source, tmp_path / "mine.html").returncode == 2
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert "no output of a pnm job" in pnm("report", write_rows(tmp_path / "x.jsonl", [{"text": "a"}])).stderr
