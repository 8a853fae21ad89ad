"""Building for another machine: a given processor or card, the offline bundle and the archive."""

from __future__ import annotations

import json
import shutil
import subprocess
import tarfile

import fake_tools
from sandbox import CHECKOUT, Sandbox, write


class Targets(Sandbox):
    def test_the_processor_is_the_one_that_was_named(self) -> None:
        self.heddle("build")
        self.assertNotIn("HEDDLE_CPU_ARCH", self.configured())
        self.heddle("build", HEDDLE_CPU_ARCH="znver3")
        self.assertEqual(self.configured()["HEDDLE_CPU_ARCH"], "znver3")

    def test_a_build_for_a_newer_processor_is_warned_of(self) -> None:
        self.assertNotIn("lacks", self.heddle("list").stderr)
        file = self.build / "host" / "heddle-launcher.json"
        record = json.loads(file.read_text())
        file.write_text(json.dumps({**record, "extensions": [*record["extensions"], "avx1024"]}))
        self.assertIn("with avx1024, which this one lacks", self.heddle("list").stderr)
        self.assertNotIn("lacks", self.heddle("list", HEDDLE_CPU_ARCH="x86-64-v3").stderr)

    def test_valgrinds_worker_has_no_avx512_whatever_was_named(self) -> None:
        path = self.heddle("locate", "sparse", "valgrind", HEDDLE_CPU_ARCH="znver4").stdout
        self.assertEqual(path, f"{self.build}/valgrind/libexec/heddle/heddle-sparse-valgrind\n")
        self.assertEqual(self.configured("valgrind")["HEDDLE_CPU_ARCH"], "x86-64-v3")

    def test_the_tests_get_one_worker_for_valgrind_and_only_with_avx512(self) -> None:
        self.tool("valgrind", "")
        self.heddle("build")
        file = self.build / "host" / "heddle-launcher.json"
        for extensions, targets in ((["avx2"], []), (["avx2", "avx512f"], ["heddle-regular"])):
            file.write_text(json.dumps({**json.loads(file.read_text()), "extensions": extensions}))
            self.heddle("test", "--host-only")
            self.assertEqual([call.split()[-1] for call in self.calls("ninja", "/valgrind ")], targets)

    def test_the_card_is_the_one_that_was_named_whatever_this_machine_has(self) -> None:
        self.tool("nvcc", fake_tools.nvcc("12.9.86", 70, 80, 90))
        self.card("Tesla T4", "7.5")
        self.install_kokkos("volta", "CUDA;SERIAL", "VOLTA70")
        errors = self.heddle("build", "--gpu", "v100", status=1, HEDDLE_GPU_ARCH="AMPERE80").stderr
        self.assertIn("no Kokkos built for that card", errors)
        ampere = self.install_kokkos("ampere", "CUDA;SERIAL", "ZEN3;AMPERE80")
        self.heddle("build", "--gpu", "v100", HEDDLE_GPU_ARCH="ampere80")
        self.assertEqual(self.configured("v100")["Kokkos_DIR"], str(ampere))
        self.assertIn("such as AMPERE80", self.heddle("build", "--gpu", "v100", status=2, HEDDLE_GPU_ARCH="80").stderr)


class Bundle(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.tool("micromamba", fake_tools.DOWNLOADING_MICROMAMBA)
        self.tool("git", r"printf 'heddle\0deleted\0'")
        shutil.copytree(CHECKOUT / "cluster", self.checkout / "cluster")

    def test_it_holds_the_sources_kokkos_and_the_packages(self) -> None:
        self.heddle("bundle", "all.tar", "--gpu", "h100", "--with", "openmpi")
        (call,) = self.calls("micromamba")
        self.assertRegex(call, r"gxx=12 .* cmake .* fmt .* cuda-nvcc-tools .* openmpi$")
        with tarfile.open(self.root / "all.tar") as archive:
            names = {name.partition("/")[2] for name in archive.getnames()}
        expected = {"install", "micromamba", "heddle/heddle", "packages/fmt-1.conda", "trilinos/packages/kokkos/README"}
        self.assertLessEqual(expected, names)

    def test_its_script_installs_offline_and_writes_the_settings(self) -> None:
        self.heddle("bundle", "all.tar")
        subprocess.run(["tar", "xf", "all.tar"], cwd=self.root, check=True)
        bundle = self.root / "heddle-offline"
        write(bundle / "micromamba", f'#!/bin/bash\necho "$*" >{self.root}/asked; cat "${{@: -1}}" >>{self.root}/asked')
        subprocess.run([bundle / "install"], check=True, capture_output=True)
        self.assertRegex((self.root / "asked").read_text(), rf"--offline .*\n@EXPLICIT\n{bundle}/packages/fmt-1.conda")
        script = '. ./activate; . ./activate; echo "$HEDDLE_NO_INSTALL $CMAKE_PREFIX_PATH"'
        shown = subprocess.check_output(["/bin/sh", "-c", script], cwd=bundle, env={"CMAKE_PREFIX_PATH": "/site"})
        self.assertEqual(shown.decode(), f"1 /site:{bundle}/tools\n")

    def test_a_failure_leaves_the_old_file_and_nothing_else(self) -> None:
        old = write(self.root / "out" / "all.tar", "old")
        self.hook("micromamba", "echo 'nothing provides it'; exit 1")
        self.assertIn("nothing provides it", self.heddle("bundle", str(old), status=1).stderr)
        self.assertEqual([path.read_text() for path in old.parent.iterdir()], ["old"])
        self.assertIn("folder that exists", self.heddle("bundle", "absent/all.tar", status=2).stderr)


class Archive(Sandbox):
    def test_it_takes_in_a_cards_workers(self) -> None:
        self.tool("nvcc", fake_tools.nvcc("13.0.88", 90))
        self.tool("cpack", "")
        self.heddle("package", "--gpu", "h100")
        self.assertEqual(self.calls("cpack"), [f"cpack -D HEDDLE_GPU_BUILD={self.build}/h100"])


class Mpi(Sandbox):
    def test_a_build_that_found_it_is_not_configured_again_in_a_job(self) -> None:
        self.heddle("build")
        write(self.build / "host" / "build.ninja", "\nbuild heddle-distributed: phony\n")
        self.assertNotIn("configuring", self.heddle("locate", "distributed", "host").stderr)

    def test_loading_one_configures_again(self) -> None:
        (self.root / "bin/mpicxx").unlink()
        self.heddle("list")
        self.tool("mpicxx", "")
        self.assertIn("configuring", self.heddle("list").stderr)

    def test_turning_it_off_outranks_an_earlier_run_on_ranks(self) -> None:
        off = "-DHEDDLE_USE_MPI=OFF"
        self.heddle("locate", "distributed", "host")
        self.assertEqual(self.configured()["HEDDLE_USE_MPI"], "ON")
        self.heddle("build", HEDDLE_CMAKE_ARGS=off)
        self.assertEqual(self.configured()["HEDDLE_USE_MPI"], "OFF")
        self.assertIn("need MPI", self.heddle("locate", "distributed", "host", status=2, HEDDLE_CMAKE_ARGS=off).stderr)
