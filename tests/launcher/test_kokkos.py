"""Choosing an installed Kokkos, and building one into the cache."""

import shutil
import signal
import tarfile

from sandbox import HIDE_SYSTEM, Sandbox, write


class InstalledKokkos(Sandbox):
    def test_one_with_openmp_is_used(self) -> None:
        kokkos = self.install_kokkos("spack", "OPENMP;SERIAL")
        self.heddle("list", HEDDLE_NO_INSTALL="1")
        self.assertEqual(self.configured()["Kokkos_DIR"], str(kokkos))
        self.assertEqual(self.configured()["KokkosKernels_DIR"], str(kokkos.with_name("KokkosKernels")))

    def test_unsuitable_ones_are_passed_over_with_the_reason(self) -> None:
        self.install_kokkos("serial", "SERIAL")
        self.install_kokkos("old", "OPENMP", version="3.3.1")
        self.install_kokkos("gpu", "CUDA;OPENMP", "VOLTA70")
        shutil.rmtree(self.install_kokkos("alone", "OPENMP").with_name("KokkosKernels"))
        kokkos = self.install_kokkos("good", "OPENMP", version="5.0.0")
        errors = self.heddle("list").stderr
        self.assertEqual(self.configured()["Kokkos_DIR"], str(kokkos))
        for reason in ("no OpenMP", "3.4 or later", "without a GPU", "no Kokkos Kernels"):
            self.assertIn(reason, errors)

    def test_a_root_variable_comes_before_the_prefix_path(self) -> None:
        self.install_kokkos("first", "OPENMP")
        kokkos = self.install_kokkos("second", "OPENMP")
        self.heddle("list", Kokkos_ROOT=str(self.root / "second"))
        self.assertEqual(self.configured()["Kokkos_DIR"], str(kokkos))
        self.assertEqual(self.configured()["KokkosKernels_DIR"], str(kokkos.with_name("KokkosKernels")))

    def test_a_root_may_be_given_as_a_cmake_argument(self) -> None:
        kokkos = self.install_kokkos("spack", "OPENMP")
        arguments = f"{HIDE_SYSTEM} -D Kokkos_ROOT:PATH={self.root}/spack"
        self.heddle("list", CMAKE_PREFIX_PATH=str(self.site), HEDDLE_CMAKE_ARGS=arguments)
        self.assertEqual(self.configured()["Kokkos_DIR"], str(kokkos))

    def test_kernels_whose_kokkos_has_moved_are_matched_by_backends(self) -> None:
        kokkos = self.install_kokkos("moved", "OPENMP")
        kernels = kokkos.with_name("KokkosKernels") / "KokkosKernelsConfig.cmake"
        write(kernels, "find_dependency(Kokkos HINTS /gone)\nSET(Kokkos_ENABLE_OPENMP ON)\nSET(Kokkos_ENABLE_CUDA )\n")
        self.heddle("list")
        self.assertEqual(self.configured()["Kokkos_DIR"], str(kokkos))


class BuiltKokkos(Sandbox):
    def test_the_source_comes_from_the_distribution_through_private_lists(self) -> None:
        self.heddle("list")
        self.assertRegex((self.root / "sources.list").read_text(), r"^deb-src file:/distribution/ stable \w+\n$")
        (update,) = self.calls("apt-get", " update")
        self.assertIn(f"-oDir::State::Lists={self.cache}/", update)
        (source,) = self.entries("kokkos-source-*")
        self.assertEqual(sorted(path.name for path in source.glob("[!.]*")), ["kokkos", "kokkos-kernels"])
        self.assertEqual(self.entries("scratch/*"), [])

    def test_a_downloaded_copy_needs_no_apt(self) -> None:
        with tarfile.open(self.tarball) as archive:
            for member in archive:
                content = archive.extractfile(member)
                write(self.root / member.name, content.read().decode() if content else "")
        description = write(self.root / "trilinos_13.2.0-4.dsc")
        for copy in (self.tarball, self.root, description, self.root / "Trilinos"):
            with self.subTest(copy):
                shutil.rmtree(self.cache, ignore_errors=True)
                self.heddle("list", HEDDLE_NO_INSTALL="1", HEDDLE_TRILINOS_SOURCE=str(copy))
                self.assertEqual(self.calls("apt-get"), [])
                self.assertEqual(len(self.entries("kokkos-host-*")), 1)

    def test_a_cached_build_needs_no_source(self) -> None:
        self.heddle("list")
        shutil.rmtree(self.entries("kokkos-source-*")[0])
        self.assertEqual(self.heddle("list", HEDDLE_NO_INSTALL="1", HEDDLE_BUILD_DIR="other").stdout, "<list>")

    def test_a_bad_copy_is_named(self) -> None:
        cut = self.root / "cut.tar.gz"
        cut.write_bytes(self.tarball.read_bytes()[:150])
        for copy in (self.root / "absent", write(self.root / "notes.txt", "text"), cut):
            with self.subTest(copy):
                self.assertIn(str(copy), self.heddle("list", status=2, HEDDLE_TRILINOS_SOURCE=str(copy)).stderr)
                self.assertEqual(self.entries("kokkos-*"), [])

    def test_another_version_is_refused(self) -> None:
        self.write_trilinos(minor_version=7)
        self.assertIn("Kokkos 3.7.01", self.heddle("list", status=1).stderr)

    def test_a_member_that_leads_outside_is_refused(self) -> None:
        self.write_trilinos(extra="kokkos/../../stray")
        self.assertIn("leads out", self.heddle("list", status=1).stderr)
        self.assertFalse((self.cache / "stray").exists())

    def test_a_failure_halfway_leaves_no_entry(self) -> None:
        self.hook("ninja", 'case "$*" in *kernels*) echo "No space left on device"; exit 1 ;; esac')
        self.assertIn("No space left", self.heddle("list", status=1).stderr)
        self.assertEqual(self.entries("kokkos-host-*") + self.entries("scratch/*"), [])

    def test_a_signal_halfway_leaves_no_entry(self) -> None:
        self.hook("ninja", 'case "$*" in *kernels*) kill -TERM $PPID; exec sleep 5 ;; esac')
        self.heddle("list", status=128 + signal.SIGTERM)
        self.assertEqual(self.entries("kokkos-host-*") + self.entries("scratch/*"), [])

    def test_what_a_killed_launcher_left_is_replaced(self) -> None:
        self.hook("ninja", 'case "$*" in *kernels*) kill -KILL $PPID; exit 1 ;; esac')
        self.heddle("list", status=-signal.SIGKILL)
        leftover = write(self.entries("kokkos-host-*")[0] / "leftover")
        self.hook("ninja", "")
        self.heddle("list")
        self.assertFalse(leftover.exists())

    def test_two_build_folders_share_one_build(self) -> None:
        self.hook("ninja", "sleep 0.1")
        children = [self.start("list", HEDDLE_BUILD_DIR=name) for name in ("one", "two")]
        self.assertEqual([child.communicate()[0] for child in children], ["<list>"] * 2)
        self.assertEqual(len(self.calls("ninja", "kokkos-build")), 1)
