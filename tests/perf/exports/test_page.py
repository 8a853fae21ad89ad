"""The HTML report in headless Chromium. Skipped where that is not installed, except in CI."""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import made_up
import made_up_mic
from made_up import Json

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.support.ui import Select, WebDriverWait

    if not shutil.which("chromedriver"):
        raise ImportError("no chromedriver")
except ImportError as error:
    print(f"{error}: the page's tests need chromium, chromium-driver and python3-selenium")
    sys.exit(1 if os.environ.get("CI") else 77)

SVG = "{http://www.w3.org/2000/svg}"
UNCALIBRATED = "uncalibrated"

# For each chart: its title, all its text, the fills of its bars, and how many of its shapes have no place.
CHARTS = """return [...document.querySelectorAll("figure")].map((figure) => ({
    title: figure.querySelector(".role-title-text").textContent,
    texts: [...figure.querySelectorAll("text")].map((text) => text.textContent),
    fills: [...figure.querySelectorAll(".mark-rect path")].map((path) => path.getAttribute("fill")),
    shapes: figure.querySelectorAll(".role-mark path").length,
    misplaced: /NaN|Infinity|undefined/.test(figure.innerHTML),
}))"""


class Page(unittest.TestCase):
    folder: Path
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder, ignore_errors=True)
        options = webdriver.ChromeOptions()
        # Chromium's sandbox does not start as root. No name resolves, so the browser stays off the network.
        for flag in (
            "headless",
            "no-sandbox",
            "disable-gpu",
            "disable-dev-shm-usage",
            "no-proxy-server",
            "host-resolver-rules=MAP * ~NOTFOUND",
        ):
            options.add_argument(f"--{flag}")
        options.add_argument("--window-size=1280,900")
        downloads = {
            "download.default_directory": str(cls.folder),
            "profile.default_content_setting_values.automatic_downloads": 1,
        }
        options.add_experimental_option("prefs", downloads)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def wait(self, condition: Any) -> Any:
        return WebDriverWait(self.browser, 300, poll_frequency=0.05).until(lambda _: condition())

    def find(self, selector: str) -> Any:
        return self.browser.find_elements("css selector", selector)

    def open(self, *profiles: Json, **more: Any) -> None:
        self.page = made_up.export(self.folder, "--report", *profiles, **more)
        self.browser.get("about:blank")
        self.browser.get_log("performance")
        self.browser.get(self.page.as_uri())
        self.look()

    def look(self) -> None:
        """Reads the page, and checks what must hold of every one."""
        self.wait(lambda: not self.find("figure:not(.drawn)"))
        self.assertEqual(self.browser.get_log("browser"), [])
        events = (json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance"))
        asked = {each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"}
        self.assertLessEqual(asked, {self.page.as_uri(), "data:,"})
        self.charts = {chart["title"]: chart for chart in self.browser.execute_script(CHARTS)}
        for title, chart in self.charts.items():
            self.assertGreater(chart["shapes"], 0, title)
            self.assertFalse(chart["misplaced"], title)
            self.assertRegex(" ".join(chart["texts"]), "(?i)measured|counted|modelled", title)
        self.text = self.browser.execute_script("return document.querySelector('main').textContent")
        self.assertNotRegex(self.text, "NaN|Infinity|undefined|null|\\[object")
        self.assertTrue(self.browser.execute_script("return document.body.scrollWidth <= innerWidth"))

    def save(self, title: str) -> ElementTree.Element:
        self.find("figure button")[list(self.charts).index(title)].send_keys("\n")
        (file,) = self.wait(lambda: [each for each in self.folder.glob("*.svg") if each.stat().st_size > 0])
        image = ElementTree.parse(file).getroot()
        file.unlink()
        return image

    def test_a_comparison_has_every_chart(self) -> None:
        self.open(made_up.comparison())
        expected = (
            "Kernel time; End to end; When simt:v100 auto pays off; Scaling over threads; Effective bandwidth; "
            "Roofline, f64; Time by kernel; Time by phase; What bounds the modelled time; Timeline of cuda auto; "
            "Lane utilization; Sectors a request; Cache hit rates; DRAM traffic; Atomic conflicts; Bank conflicts; "
            "Imbalance; Occupancy; CPU instructions; Instructions a cycle; Lane utilization, by Nsight Compute"
        )
        self.assertLessEqual(set(expected.split("; ")), set(self.charts))
        self.assertLessEqual(
            {"4 ms", "2.5 ms", "≈ 125 us modelled", "Time (ms)"}, set(self.charts["Kernel time"]["texts"])
        )
        self.assertIn("75%", self.charts["Lane utilization"]["texts"])
        self.assertNotIn("serial auto", self.charts["Kernel time"]["texts"], "a wrong result has no bar")
        for words in ("too much padding", "the worker was killed", "y[0] is 1, not 2", "a.cpp:7", "GNU 12.2.0"):
            self.assertIn(words, self.text)
        self.assertTrue(self.find(".contrast p"))
        self.assertIn("Redistribution", self.page.read_text(encoding="utf-8"), "Vega's licence")

    def test_a_run_keeps_its_colour_and_a_modelled_time_its_mark(self) -> None:
        self.open(made_up.comparison())
        colors = self.charts["Kernel time"]["fills"][:4]
        self.assertEqual(len(set(colors)), 4)
        self.assertEqual(self.charts["Effective bandwidth"]["fills"][:4], colors)
        self.assertEqual(set(self.charts["Lane utilization"]["fills"]), {colors[3]})
        self.assertLessEqual({"1.1\u00d7 modelled", "2\u00d7", "6\u00d7"}, set(self.charts["Imbalance"]["texts"]))
        for title, chart in self.charts.items():
            words = " ".join(chart["texts"])
            if "simt:v100" in words and any(name in words for name in ("Time (", "Total time (", "Rate (")):
                self.assertIn(UNCALIBRATED, words, title)

    def test_a_saved_chart_stands_alone(self) -> None:
        self.open(made_up.comparison())
        image = self.save("Kernel time")
        self.assertEqual(image.tag, f"{SVG}svg")
        words = " ".join(image.itertext())
        for part in ("Kernel time", "Time (ms)", "simt:v100 auto", "measured", UNCALIBRATED):
            self.assertIn(part, words)
        self.assertIn("url(#hatch)", {each.get("fill") for each in image.iter()})
        self.assertEqual([each.get("id") for each in image.iter(f"{SVG}pattern")], ["hatch"])

    def test_profiles_of_the_last_release_and_of_two_machines(self) -> None:
        self.open(made_up.LAST_RELEASE)
        self.assertLessEqual(
            {"Kernel time", "Lane utilization", "Speed-up over each peer: spmv on openmp, f64"}, set(self.charts)
        )
        self.open(*(made_up.profile(made_up.timed_run("openmp", time)) for time in (1e-5, 1.0)))
        self.assertLessEqual(
            {"a: openmp auto", "b: openmp auto", "10 us", "1 s"}, set(self.charts["Kernel time"]["texts"])
        )
        self.assertEqual(len(self.find(".card")), 2)

    def test_runs_with_nothing_to_draw(self) -> None:
        self.open(made_up.profile(made_up.blank_run("cuda", verified=None, failed="no device")))
        self.assertEqual(self.charts, {})
        self.assertIn("no device", self.text)
        self.open(
            made_up.profile(made_up.timed_run("serial", 0), made_up.emulated_run("k40", [made_up.kernel("k", 0)]))
        )

    def test_thousands_of_kernels_leave_a_small_page(self) -> None:
        for workload in ("profile", "trace"):
            self.open(made_up.program(workload, [f"kernel {number}" for number in range(2000)]))
            self.assertLess(self.page.stat().st_size, 900_000)
            self.assertLessEqual({"kernel 0", "kernel 15"}, set(self.charts["Time by kernel"]["texts"]))
            self.assertIn("1,960 smaller kernels", self.text)

    def test_a_study_comes_first_and_its_runs_on_request(self) -> None:
        self.open(made_up.study())
        self.assertEqual(
            list(self.charts), ["Formats on the CPU", "Formats on a V100", "Sectors", "Strip width", "csr"]
        )
        self.assertIn(UNCALIBRATED, " ".join(self.save("Strip width").itertext()))
        Select(self.find("select")[0]).select_by_visible_text("spmv on matrix-3 (15 runs)")
        self.look()
        self.assertEqual(sum("matrix-3" in text for text in self.charts["Kernel time"]["texts"]), 15)
        self.assertEqual(sum("matrix-3" in text for text in self.charts["Time by kernel"]["texts"]), 3)
        Select(self.find("#kernels select")[0]).select_by_visible_text("matrix-3 simt:h100 auto")
        self.assertIn("≈ 500 us", self.find("#kernels table")[0].text)

    @unittest.skipUnless(shutil.which("dot") or os.environ.get("CI"), "Graphviz is not installed")
    def test_mic_shows_both_sides_and_a_graph_of_bounded_size(self) -> None:
        markup = made_up.HOSTILE[1]
        self.open(made_up_mic.both_sides(markup, markup, loops=100))
        self.assertLessEqual({"Instruction mix", "Pareto curve", "Thread similarity"}, set(self.charts))
        self.assertIn("ILP 1.75 2.5", [row.text for row in self.find(".sides tr")])
        self.assertIn("B1 and 99 more", self.text)
        cells = self.charts["Thread similarity"]["fills"][:4]
        self.assertTrue(cells[0] == cells[3] != cells[1] == cells[2], cells)
        texts = self.charts["Divergence flow"]["texts"]
        self.assertEqual(texts.count("branch: 1 of 3 visits split, wasting 10"), 47)
        self.assertIn("B48 and 52 more", texts)
        self.assertIn(markup, self.text)
        self.assertIsNone(self.browser.execute_script("return window.broken"))
        self.assertEqual(self.find("img, [onload]"), [])

    def test_hostile_names_stay_text(self) -> None:
        markup = made_up.HOSTILE[0] + made_up.HOSTILE[1] + made_up.HOSTILE[2]
        named = made_up.comparison(markup)
        for run in named["runs"]:
            run.update(variant=made_up.HOSTILE[2], inputs=[markup], explanation=markup, options={"__proto__": markup})
        programs = [made_up.program(workload, made_up.HOSTILE) for workload in ("trace", "profile")]
        for profiles, title, shown in (
            ([named], "Kernel time", markup),
            ([made_up.study(markup)], "Sectors", markup),
            (programs, "Time by kernel", made_up.HOSTILE[1]),
        ):
            self.open(*profiles, names=("<b>\udcff.json", "b.json"))
            self.assertIn(shown, self.text)
            self.assertIsNone(self.browser.execute_script("return window.broken"))
            self.assertEqual([len(self.find(selector)) for selector in ("script", "img", "[onload]")], [3, 0, 0])
            tags = {each.tag[len(SVG) :] for each in self.save(title).iter()}
            self.assertLessEqual(tags, {"svg", "defs", "pattern", "rect", "g", "path", "line", "text", "tspan"})
        self.assertLessEqual({"__proto__", "constructor"}, set(self.charts["Time by kernel"]["texts"]))


if __name__ == "__main__":
    unittest.main()
