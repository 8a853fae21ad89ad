"""MiC's figures in the terminal, in JSON and CSV, and as DOT, which Graphviz reads back."""

from __future__ import annotations

import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import made_up
import made_up_mic
from made_up import Json

needs_graphviz = unittest.skipUnless(shutil.which("dot") or os.environ.get("CI"), "Graphviz is not installed")


class Mic(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def report(self, profile: Json, *options: str, status: int = 0, **environment: str) -> str:
        (self.folder / "a.json").write_text(json.dumps(profile))
        command = [os.environ["HEDDLE_PROGRAM"], "report", "a.json", *options]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, env={**os.environ, **environment})
        self.errors = done.stderr.decode()
        self.assertEqual(done.returncode, status, self.errors)
        return done.stdout.decode()

    def drawn(self, profile: Json) -> list[str]:
        """Each line of text that Graphviz draws for the DOT file."""
        graph = self.report(profile, "--dot", "-").encode()
        done = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, check=True)
        image = ElementTree.fromstring(done.stdout)
        return [" ".join((each.text or "").split()) for each in image.iter("{http://www.w3.org/2000/svg}text")]

    def test_the_terminal_sets_the_sides_together_and_sums_the_copies_of_a_line(self) -> None:
        text = self.report(made_up_mic.both_sides(text="step", loops=3))
        self.assertRegex(text, r"\nproduct +openmp +0 +1\.75 .*\n +simt:v100 +0 +2\.50 .* 0\.60\n")
        self.assertRegex(text, r"\nB1\+2 step.cu:7 +product +9 +3 +30 +2%\n +step +\(from step.cu:30\)\n")
        self.assertRegex(text, r"\nB1 step.cu:7 +product +1 +1-3 +2\.00 +divergent +29%\n")
        self.assertRegex(text, r"\nB1 step.cu:7 +product +ld.global.f32 +3 +4 +1\n")
        self.assertNotIn("sample", text)

    def test_kernels_go_by_short_names_that_tell_them_apart(self) -> None:
        names = {
            "needle_cuda_shared_1(int*, int*, int, int, int, int)": "needle_cuda_shared_1",
            "void (anonymous namespace)::sum<128u, true>(float (*)(int))": "sum<128u, true>",
            "void cub::detail::Scan<cub::Policy<int>::Latest, int*>(int*)": "Scan<..> #1",
            "void cub::detail::Scan<cub::Policy<long>::Latest, long*>(long*)": "Scan<..> #2",
            "app::solve (phase 1)": "app::solve (phase 1)",
        }
        profile = made_up_mic.both_sides()
        profile["runs"][1]["mic"] = [made_up_mic.chain_of_loops(name, "step") for name in names]
        text = self.report(profile)
        for name in names.values():
            self.assertRegex(text, rf"\n{re.escape(name)} +simt:v100 ")

    def test_what_has_no_line_is_placed_in_its_function(self) -> None:
        profile = made_up_mic.both_sides()
        kernel = profile["runs"][1]["mic"][0]
        kernel["functions"].append("power(double, double)")
        kernel["blocks"][1]["function"] = 1
        del kernel["branches"][0]["source"]
        self.assertRegex(self.report(profile), r"\nB1 +product .*\n    in power\n")

    def test_lanes_without_a_thread_are_told_from_divergence(self) -> None:
        # Of 20 instructions on 32 lanes, two threads execute 30 and sit out 10.
        text = " ".join(self.report(made_up_mic.both_sides()).split())
        self.assertIn("leaves 2% of the lane-instructions idle. Another 94% have no thread", text)

    def test_a_sample_is_stated(self) -> None:
        profile = made_up_mic.both_sides()
        profile["runs"][1]["mic"][0]["sampled_threads"] = 128
        self.assertRegex(" ".join(self.report(profile).split()), r"\*0\.60 .* random sample of 128 threads")

    def test_json_has_the_matrix_and_reads_back(self) -> None:
        first = json.loads(self.report(made_up_mic.both_sides(), "--json"))
        self.assertEqual(first["runs"][1]["basis"]["mic"], "counted")
        self.assertEqual(first["runs"][1]["mic"][0]["similarity_matrix"], [[1, 1 - 2 / 6], [1 - 2 / 6, 1]])
        self.assertEqual(json.loads(self.report(first, "--json")), first)

    def test_csv_has_the_kernel_and_its_parts(self) -> None:
        rows = csv.DictReader(self.report(made_up_mic.both_sides(), "--csv", "-").splitlines())
        values = {(row["run"], row["part"], row["figure"]): row["value"] for row in rows if row["basis"] == "counted"}
        wanted = {("1", "mic", "ilp"): "1.75", ("2", "branch", "wasted"): "10", ("2", "loop", "trips"): "4"}
        self.assertLessEqual(wanted.items(), values.items())

    def test_a_damaged_graph_is_refused(self) -> None:
        for part, field, value in (
            ("edges", "to", 2),
            ("blocks", "lines", [1]),
            ("blocks", "function", 1),
            ("branches", "block", 2),
            ("loops", "parent", 0),
            ("loops", "blocks", [2]),
            ("groups", "block_vector", [1]),
        ):
            profile = made_up_mic.both_sides()
            profile["runs"][1]["mic"][0][part][0][field] = value
            self.report(profile, "--dot", "a.dot", status=2)
            self.assertIn("figures of product do not agree", self.errors)
        self.report(made_up.comparison(), "--dot", "a.dot", status=2)
        self.assertIn("made with --mic", self.errors)
        self.assertFalse((self.folder / "a.dot").exists())

    @needs_graphviz
    def test_dot_has_the_statistics(self) -> None:
        wanted = {
            "B1: 5 instr., ILP 2.5",
            "2 threads, 4 times, 4% of lanes",
            "step.cu:7 step",
            "branch: 1 of 3 visits split, wasting 10",
            "loop 1: divergent, 2.00 trips on average",
            "trips 1 x1, 3 x1",
            "1 thr.",
            "x2",
        }
        self.assertLessEqual(wanted, set(self.drawn(made_up_mic.both_sides(text="step"))))

    @needs_graphviz
    def test_dot_keeps_names_as_text(self) -> None:
        for name in ('"]; a -> b; \\N\\l\\', "<b>&lt;&amp;</b> {a|b}"):
            lines = self.drawn(made_up_mic.both_sides(name))
            self.assertTrue(any(line.startswith(f"{name}, simt:v100") for line in lines), lines)
        for name in made_up.HOSTILE[:-2]:
            self.assertIn("x2", self.drawn(made_up_mic.both_sides(name, name)))

    def test_without_graphviz_the_rest_is_written(self) -> None:
        self.report(made_up_mic.both_sides(), "--report", "a.html", "--dot", "a.dot", PATH=str(self.folder))
        self.assertIn("package is graphviz", self.errors)
        self.assertIn("package is graphviz", (self.folder / "a.html").read_text(encoding="utf-8"))
        self.assertIn("k0b0 -> k0b1", (self.folder / "a.dot").read_text())


if __name__ == "__main__":
    unittest.main()
