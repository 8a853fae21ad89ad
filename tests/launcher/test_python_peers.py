"""The benchmarks' Python peers that come from conda-forge."""

from pathlib import Path

import fake_tools
from sandbox import Sandbox, write


class CondaPeers(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        write(
            self.checkout / "perf/peers/gnn/packages.txt", "conda-forge::pytorch-cpu\nconda-forge::pytorch_geometric\n"
        )
        write(self.root / "conda-nvcc")

    def test_they_are_installed_once_and_keep_their_runtimes(self) -> None:
        self.tool("micromamba", fake_tools.MICROMAMBA)
        python = Path(self.heddle("locate", "python-gnn", "host").stdout.strip())
        (prefix,) = self.entries("python-gnn-*")
        self.assertEqual(python, prefix / "bin/python")
        self.assertRegex(self.calls("micromamba")[0], "--channel conda-forge pytorch-cpu pytorch_geometric$")
        self.assertTrue((prefix / "lib/libgomp.so.1").exists())
        self.heddle("locate", "python-gnn", "host", HEDDLE_NO_INSTALL="1")
        self.assertEqual(self.calls("micromamba"), [])

    def test_without_a_client_the_other_way_is_given(self) -> None:
        errors = self.heddle("locate", "python-gnn", "host", status=1).stderr
        self.assertIn("micromamba", errors)
        self.assertIn("Name a Python with pytorch-cpu, pytorch_geometric in HEDDLE_PEER_PYTHON", errors)
        self.assertEqual(self.entries("python-gnn-*"), [])
