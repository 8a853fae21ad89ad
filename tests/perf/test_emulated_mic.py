"""What docs/reading-a-profile.md tells of two variants, and the MiC study on real kernels."""

from __future__ import annotations

import json
import os
import subprocess
import unittest
from typing import Any


def heddle(arguments: str) -> Any:
    environment = {name: value for name, value in os.environ.items() if name != "HEDDLE_BUILDER"}
    command = [os.environ["HEDDLE_PROGRAM"], *arguments.split(), "--json"]
    return json.loads(subprocess.check_output(command, env=environment))


class Tutorial(unittest.TestCase):
    def test_the_branch_is_found_and_its_removal_pays(self) -> None:
        runs = heddle("compare match rmat:12 --backends simt:v100 --variants branching,auto --mic")["runs"]
        self.assertEqual([run["verified"] for run in runs], [True, True])
        self.assertEqual(runs[0]["result"], runs[1]["result"])
        before, after = (next(mic for mic in run["mic"] if mic["name"] == "heddle::match::suitor") for run in runs)

        def skipping(kernel: Any) -> int:
            branches = (branch for branch in kernel["branches"] if branch.get("source"))
            return sum(branch["wasted"] for branch in branches if "weight < least" in branch["source"]["text"])

        self.assertGreater(skipping(before), before["wasted"] / 10)
        self.assertEqual(skipping(after), 0)
        self.assertLess(after["warp_instructions"], 0.8 * before["warp_instructions"])


class Study(unittest.TestCase):
    def test_every_subject_runs_and_is_characterized(self) -> None:
        profile = heddle("study mic --quick --backends simt:v100")
        for run in profile["runs"]:
            with self.subTest(run["workload"]):
                self.assertTrue(run["verified"])
                self.assertTrue(run["mic"])
        lengths = next(chart for chart in profile["study"]["charts"] if chart["title"] == "A GPU thread's work")
        self.assertGreaterEqual(len(lengths["categories"]), len(profile["runs"]))


if __name__ == "__main__":
    unittest.main()
