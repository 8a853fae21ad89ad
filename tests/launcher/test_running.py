"""Starting the program, calls back, and when a build folder is configured again."""

import os
import shutil
import signal
import subprocess
import sys
from unittest import mock

import fake_tools
from sandbox import HIDE_SYSTEM, Sandbox, write


class Running(Sandbox):
    checkout_name = "my checkout"

    def test_arguments_reach_the_program_and_progress_stays_off_its_output(self) -> None:
        done = self.heddle("run", "two words", "", "--json")
        self.assertEqual(done.stdout, "<run><two words><><--json>")
        self.assertIn("building host/heddle_program", done.stderr)

    def test_the_programs_status_is_the_launchers(self) -> None:
        self.script(self.root / "program", "exit 7")
        self.heddle("run", status=7)

    def test_the_program_does_not_inherit_ignored_signals(self) -> None:
        self.script(self.root / "program", "kill -PIPE $$")
        self.heddle("run", status=-signal.SIGPIPE)

    def test_a_finished_build_runs_only_ninja_and_says_nothing(self) -> None:
        self.heddle("list")
        self.assertEqual(self.heddle("list").stderr, "")
        self.assertEqual([call.split()[0] for call in self.calls()], ["ninja", "heddle"])

    def test_a_call_back_from_another_directory_finds_the_same_build(self) -> None:
        self.script(self.root / "program", 'cd / && PATH=$SANDBOX/bin "$HEDDLE_BUILDER" locate sparse host')
        done = self.heddle("run", HEDDLE_BUILD_DIR="out", HEDDLE_CACHE="kept")
        self.assertEqual(done.stdout, f"{self.root}/out/host/libexec/heddle/heddle-sparse-host\n")
        self.assertEqual(len(self.calls("cmake", "--preset")), 1)

    def test_calls_back_get_the_interpreter_behind_a_shim(self) -> None:
        self.tool("python3", f'PATH=$SANDBOX/bin exec "{sys.executable}" "$@"')
        self.script(self.root / "program", 'PATH=$SANDBOX/bin "$HEDDLE_BUILDER" locate sparse host')
        self.heddle("run", HEDDLE_PYTHON="")
        self.assertEqual(len(self.calls("python3")), 1)

    def test_a_link_to_the_launcher_works(self) -> None:
        link = self.root / "bin" / "link"
        link.symlink_to(self.checkout / "heddle")
        done = subprocess.run([link, "list"], env=self.env, capture_output=True, text=True, check=True)
        self.assertEqual(done.stdout, "<list>")

    def test_without_python_it_says_how_to_get_it(self) -> None:
        self.assertIn("apt-get install python3", self.heddle("list", status=1, HEDDLE_PYTHON="").stderr)

    def test_the_emulator_is_located_in_the_host_build(self) -> None:
        self.assertEqual(
            self.heddle("locate", "simt", "host").stdout, f"{self.build}/host/lib/heddle/libheddle_simt.so\n"
        )

    def test_bad_usage_builds_nothing(self) -> None:
        for arguments in (
            ["locate", "sparse"],
            ["locate", "sparse", "tpu"],
            ["locate", "../sparse", "host"],
            ["locate", "simt", "cuda"],
            ["build", "--gpu", "a100"],
            ["test", "--host-only", "--gpu", "v100"],
        ):
            with self.subTest(arguments):
                self.heddle(*arguments, status=2)
                self.assertEqual(self.calls(), [])

    def test_a_bad_setting_is_named(self) -> None:
        for name, value in (("HEDDLE_JOBS", "0"), ("HEDDLE_CMAKE_ARGS", "'open"), ("HEDDLE_SIMT_BUILD", "a100")):
            with self.subTest(name), mock.patch.dict(self.env, {name: value}):
                self.assertIn(name, self.heddle("locate", "sparse", "simt", status=2).stderr)

    def test_an_unknown_part_or_compiler_is_bad_usage(self) -> None:
        self.assertIn("heddle-dense", self.heddle("locate", "dense", "host", status=2).stderr)
        self.assertIn("no-such-g++", self.heddle("list", status=2, CXX="no-such-g++").stderr)

    def test_a_failed_build_shows_its_cause_and_the_log(self) -> None:
        self.heddle("list")
        self.hook("ninja", "seq 100; echo 'FAILED: a.o'; echo 'a.cpp:1: error: the cause'; seq 500; exit 1")
        done = self.heddle("list", status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("error: the cause", done.stderr)
        self.assertIn(f"{self.build}/host/heddle-launcher.log", done.stderr)
        self.assertLess(len(done.stderr.splitlines()), 60)

    def test_concurrent_commands_take_turns(self) -> None:
        self.hook("cmake", "sleep 0.1")
        children = [self.start("list") for _ in range(3)]
        self.assertEqual([child.communicate()[0] for child in children], ["<list>"] * 3)
        self.assertEqual(len(self.calls("cmake", "--preset")), 1)


class Reconfiguring(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.heddle("list")

    def test_withdrawn_cmake_arguments_leave_no_trace(self) -> None:
        self.heddle("list", HEDDLE_CMAKE_ARGS=f"{HIDE_SYSTEM} '-DNOTE=two words'")
        self.assertEqual(self.configured()["NOTE"], "two words")
        self.heddle("list")
        self.assertNotIn("NOTE", self.configured())

    def test_another_compiler_gets_its_own_kokkos(self) -> None:
        before = self.configured()["Kokkos_DIR"]
        self.tool("clang++", fake_tools.GXX)
        self.heddle("list", CXX="clang++")
        self.assertEqual(self.configured()["CMAKE_CXX_COMPILER"], f"{self.root}/bin/clang++")
        self.assertNotEqual(self.configured()["Kokkos_DIR"], before)
        self.heddle("list")
        self.assertEqual(self.configured()["Kokkos_DIR"], before)
        self.assertEqual(self.calls("ninja", " install"), [])

    def test_only_a_patch_that_applies_rebuilds_kokkos(self) -> None:
        write(self.checkout / "cmake/patches/cuda/99-new.patch")
        self.heddle("list")
        self.assertEqual(self.calls("cmake"), [])
        write(self.checkout / "cmake/patches/common/99-new.patch")
        self.heddle("list")
        self.assertEqual(len(self.entries("kokkos-host-*")), 2)

    def test_a_deleted_cache_is_made_again(self) -> None:
        shutil.rmtree(self.cache)
        self.heddle("list")
        self.assertTrue(os.path.isdir(self.configured()["Kokkos_DIR"]))

    def test_a_removed_library_is_installed_again(self) -> None:
        shutil.rmtree(self.site / "lib/cmake/fmt")
        self.heddle("list")
        self.assertEqual(len(self.calls("apt-get", " libfmt-dev")), 1)

    def test_a_damaged_build_folder_is_configured_again(self) -> None:
        (self.build / "host/build.ninja").unlink()
        self.heddle("list")
        self.assertEqual(len(self.calls("cmake", "--preset host")), 1)
        write(self.build / "host/heddle-launcher.json", '{"circ')
        self.heddle("list")
        self.assertEqual(len(self.calls("cmake", "--preset host")), 1)

    def test_a_failed_configuration_is_tried_again(self) -> None:
        self.hook("cmake", "exit 1")
        self.heddle("build", status=1)
        self.hook("cmake", "")
        self.heddle("list")
        self.assertEqual(len(self.calls("cmake", "--preset host")), 1)

    def test_options_stay_on(self) -> None:
        self.assertNotIn("HEDDLE_BUILD_TESTS", self.configured())
        self.heddle("build")
        self.heddle("list")
        self.assertEqual(self.calls("cmake"), [])
        self.heddle("list", CXXFLAGS="-g")
        self.assertEqual(self.configured()["HEDDLE_BUILD_TESTS"], "ON")
