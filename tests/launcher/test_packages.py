"""System packages, and the peers of the benchmarks."""

import os
import shutil
import sys
import zipfile
from unittest import mock

from sandbox import CHECKOUT, Sandbox, write

sys.path.insert(0, str(CHECKOUT / "cmake"))
from launcher import dependencies, settings
from launcher.messages import LauncherError


class Packages(Sandbox):
    def test_a_sites_libraries_count_as_present(self) -> None:
        self.heddle("build")
        self.assertEqual(self.calls("apt-get", " install "), [])

    def test_only_what_the_command_needs_is_installed(self) -> None:
        shutil.rmtree(self.site / "lib/cmake/Catch2")
        (self.site / "include/archive.h").unlink()
        self.heddle("list")
        self.assertRegex(self.calls("apt-get", " install ")[0], r"recommends libarchive-dev$")
        write(self.site / "include/archive.h")
        self.heddle("build")
        self.assertRegex(self.calls("apt-get", " install ")[0], r"recommends catch2$")

    def test_stale_lists_are_updated_even_if_one_repository_fails(self) -> None:
        self.install_kokkos("spack", "OPENMP")
        (self.site / "include/archive.h").unlink()
        self.hook(
            "apt-get", '[ -f "$SANDBOX/updated" ] && exit 0; [ "$2" = update ] && touch "$SANDBOX/updated"; exit 100'
        )
        self.heddle("list")
        self.assertEqual([" install " in call for call in self.calls("apt-get")], [True, False, True])

    def test_the_chart_library_is_installed_if_it_can_be(self) -> None:
        self.install_kokkos("spack", "OPENMP")
        self.vega.unlink()
        self.heddle("build", HEDDLE_NO_INSTALL="1")
        self.assertEqual(self.calls("apt-get"), [])
        self.heddle("build")
        self.assertEqual(len(self.calls("apt-get", " libjs-vega")), 1)

    def test_mpi_is_installed_only_for_ranks_and_tests(self) -> None:
        (self.root / "bin/mpicxx").unlink()
        self.heddle("locate", "sparse", "host")
        self.assertEqual(self.calls("apt-get", " install "), [])
        self.heddle("locate", "distributed", "host")
        self.assertEqual(len(self.calls("apt-get", " libopenmpi-dev")), 1)
        self.assertEqual(self.configured()["HEDDLE_USE_MPI"], "ON")

    def test_an_options_programs_are_installed_when_it_is_given(self) -> None:
        self.heddle("trace", "--", "./program", "--mic", "--report")
        self.assertEqual(self.calls("apt-get", " install "), [])
        self.heddle("trace", "--mic", "--report=a.html", "--", "./program")
        self.assertRegex(self.calls("apt-get", " install ")[0], r"recommends graphviz$")
        self.heddle("study", "mic")
        self.assertRegex(self.calls("apt-get", " install ")[0], r"recommends valgrind$")

    def test_python_peers_are_not_installed_unasked(self) -> None:
        write(self.checkout / "perf" / "peers" / "graph" / "packages.txt", "networkit\n")
        errors = self.heddle("locate", "python-graph", "host", status=1, HEDDLE_NO_INSTALL="1").stderr
        self.assertIn("Name a Python with networkit in HEDDLE_PEER_PYTHON", errors)
        self.assertIn("no Python peers", self.heddle("locate", "python-other", "host", status=2).stderr)

    def test_a_failed_installation_stops_the_build(self) -> None:
        (self.site / "include/archive.h").unlink()
        self.hook("apt-get", 'case "$*" in *" install "*) echo "E: broken packages"; exit 100 ;; esac')
        self.assertIn("E: broken packages", self.heddle("list", status=1).stderr)
        self.assertEqual(self.calls("cmake", "--preset"), [])

    def test_all_that_is_missing_is_named_at_once(self) -> None:
        shutil.rmtree(self.site)
        (self.root / "bin/ninja").unlink()
        errors = self.heddle("build", "--gpu", "v100", status=1, HEDDLE_NO_INSTALL="1").stderr
        for name in ("ninja-build", "libfmt-dev", "catch2", "sm_70", "Kokkos Kernels", "HEDDLE_TRILINOS_SOURCE"):
            self.assertIn(name, errors)
        self.assertEqual(self.calls("apt-get"), [])

    def test_without_apt_other_routes_are_given(self) -> None:
        shutil.rmtree(self.site)
        (self.root / "bin/apt-get").unlink()
        errors = self.heddle("list", status=1).stderr
        self.assertIn("conda-forge libarchive fast_float", errors)
        self.assertNotIn("As root", errors)

    def test_without_root_the_command_for_the_administrator_is_given(self) -> None:
        (self.site / "include/archive.h").unlink()
        self.hook("sudo", "exit 1")
        with mock.patch.dict(os.environ, self.env, clear=True), mock.patch("os.geteuid", return_value=1000):
            chosen = settings.read_settings()
            with self.assertRaisesRegex(LauncherError, "As root: apt-get install libarchive-dev\n"):
                dependencies.obtain(chosen, None, tests=False, bench=False)


class Peers(Sandbox):
    def test_mklroot_wins(self) -> None:
        for prefix in (self.site, self.root / "oneapi"):
            write(prefix / "include/mkl.h")
            write(prefix / "lib/libmkl_rt.so.2")
        self.heddle("locate", "sparse-bench", "host", MKLROOT=str(self.root / "oneapi"))
        self.assertEqual(self.configured()["HEDDLE_MKL_ROOT"], str(self.root / "oneapi"))
        self.assertEqual(self.configured()["HEDDLE_BUILD_BENCH"], "ON")
        self.assertEqual(len(self.calls("apt-get", " libeigen3-dev")), 1)

    def test_mkl_is_unpacked_from_its_wheels(self) -> None:
        if os.uname().machine != "x86_64":
            self.skipTest("MKL exists only for x86-64")
        with zipfile.ZipFile(self.root / "mkl.whl", "w") as wheel:
            wheel.writestr("mkl-1.data/data/include/mkl.h", "")
            wheel.writestr("mkl-1.data/data/lib/libmkl_rt.so.3", "library")
        pip = (
            "import shutil, sys\nfor a in sys.argv: a.startswith('--dest=') and shutil.copy('mkl.whl', a[7:])\nprint(1)"
        )
        write(self.root / "python/pip/__init__.py")
        write(self.root / "python/pip/__main__.py", pip)
        self.heddle("locate", "sparse-bench", "host", PYTHONPATH=str(self.root / "python"))
        (prefix,) = self.entries("mkl-*")
        self.assertEqual(self.configured()["HEDDLE_MKL_ROOT"], str(prefix))
        self.assertEqual((prefix / "lib/libmkl_rt.so").read_text(), "library")

    def test_the_build_goes_on_without_peers_and_takes_them_when_they_come(self) -> None:
        self.env.update(HEDDLE_NO_INSTALL="1", HEDDLE_TRILINOS_SOURCE=str(self.tarball))
        done = self.heddle("locate", "sparse-bench", "host")
        self.assertEqual(done.stdout, f"{self.build}/host/libexec/heddle/heddle-sparse-bench-host\n")
        self.assertIn("without Eigen", done.stderr)
        self.assertIn("without MKL", done.stderr)
        self.assertNotIn("HEDDLE_MKL_ROOT", self.configured())
        write(self.site / "share/eigen3/cmake/Eigen3Config.cmake")
        self.assertNotIn("without Eigen", self.heddle("build", "--bench").stderr)
