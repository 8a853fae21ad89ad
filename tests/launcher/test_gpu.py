"""Which GPU build is made, with which toolkit, and how its tests are run."""

from __future__ import annotations

import shutil
import tarfile

import fake_tools
from sandbox import Sandbox, write

CUDA_11 = fake_tools.nvcc("11.8.89", 35, 70, 90)
CUDA_12 = fake_tools.nvcc("12.9.86", 50, 70, 90)
CUDA_13 = fake_tools.nvcc("13.0.88", 75, 90)


class GpuSandbox(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.tool("micromamba", fake_tools.MICROMAMBA)
        self.tool("g++-11", fake_tools.GXX)
        self.script(self.root / "conda-nvcc", CUDA_12)

    def located(self, backend: str) -> str:
        """The preset whose worker is located."""
        path = self.heddle("locate", "sparse", backend).stdout
        self.assertRegex(path, r"/libexec/heddle/heddle-sparse-cuda\n$")
        return path.split("/")[-4]


class Toolkits(GpuSandbox):
    def setUp(self) -> None:
        super().setUp()
        self.hook("ninja", 'cp "$2"/../kokkos/bin/nvcc_wrapper.conf "$SANDBOX" 2>/dev/null')

    def wrapper(self) -> str:
        return (self.root / "nvcc_wrapper.conf").read_text()

    def test_the_installed_nvcc_serves_only_the_cards_it_supports(self) -> None:
        self.tool("nvcc", CUDA_13)
        self.heddle("build", "--gpu", "h100")
        self.assertEqual(self.calls("micromamba"), [])
        self.assertIn(f"nvcc_compiler='{self.root}/bin/nvcc'", self.wrapper())
        self.assertIn("--no-compress -cudart shared", self.wrapper())
        self.heddle("build", "--gpu", "v100")
        (toolkit,) = self.entries("cuda-12-*")
        self.assertEqual(self.configured("v100")["CUDAToolkit_ROOT"], str(toolkit))
        self.assertEqual([path.name for path in toolkit.glob("lib/*")], ["libcudart.so.12"])
        self.assertIn("default_arch=sm_70", self.wrapper())

    def test_a_script_that_starts_nvcc_is_seen_through(self) -> None:
        self.script(self.root / "cuda/bin/nvcc", CUDA_13)
        self.tool("nvcc", f'exec {self.root}/cuda/bin/nvcc "$@"')
        self.heddle("build", "--gpu", "h100")
        self.assertEqual(self.configured("h100")["CUDAToolkit_ROOT"], f"{self.root}/cuda")

    def test_without_a_conda_client_it_says_what_to_install(self) -> None:
        (self.root / "bin/micromamba").unlink()
        self.assertRegex(self.heddle("build", "--gpu", "v100", status=1).stderr, r"micromamba[^$]*CUDA 11 or 12")

    def test_the_k40_toolkit_is_unpacked_from_debians_packages(self) -> None:
        self.script(self.root / "deb/usr/lib/nvidia-cuda-toolkit/bin/nvcc", CUDA_11)
        for name in ("libcudart.so.11.8.89", "libcusparse.so.11.7.5.86", "libcublas_static.a"):
            write(self.root / "deb/usr/lib/x86_64-linux-gnu" / name, name)
        with tarfile.open(self.root / "cuda.deb", "w") as archive:
            archive.add(self.root / "deb", ".")
        self.tool("dpkg-deb", 'cat "$2"')
        self.tool("apt-cache", "echo 'Version: 11.8.89-5'")
        self.hook("apt-get", 'case "$*" in *" download "*) cp "$SANDBOX/cuda.deb" . ;; esac')
        self.heddle("build", "--gpu", "k40")
        (toolkit,) = self.entries("cuda-11-*")
        self.assertEqual((toolkit / "lib64/libcudart.so.11.0").read_text(), "libcudart.so.11.8.89")
        self.assertEqual(list(toolkit.rglob("*_static.a")), [])
        self.assertEqual(self.configured("k40")["CMAKE_CXX_COMPILER"], f"{self.root}/bin/g++-11")
        self.assertIn("-Xfatbin -compress=false", self.wrapper())

    def test_a_distribution_without_cuda_11_downloads_nothing(self) -> None:
        self.tool("apt-cache", "echo 'Version: 12.4.131-2'")
        self.assertIn("needs CUDA 11", self.heddle("build", "--gpu", "k40", status=1).stderr)
        self.assertEqual(self.calls("apt-get", " download "), [])

    def test_a_path_that_nvcc_wrapper_would_break_is_refused(self) -> None:
        self.assertIn("spaces", self.heddle("build", "--gpu", "v100", status=1, HEDDLE_CACHE="my cache").stderr)

    def test_an_installed_kokkos_must_be_for_the_card(self) -> None:
        self.tool("nvcc", CUDA_12)
        ampere = self.install_kokkos("ampere", "CUDA;SERIAL", "ZEN3;AMPERE80")
        volta = self.install_kokkos("volta", "CUDA;SERIAL", "VOLTA70")
        self.heddle("build", "--gpu", "v100")
        self.assertEqual(self.configured("v100")["Kokkos_DIR"], str(volta))
        self.card("NVIDIA A100", "8.0")
        self.heddle("build", "--gpu", "v100")
        self.assertEqual(self.configured("v100")["Kokkos_DIR"], str(ampere))


class Choosing(GpuSandbox):
    def test_cuda_takes_the_newest_build_that_the_card_runs(self) -> None:
        self.tool("nvcc", CUDA_11)
        for capability, preset in (("3.5", "k40"), ("6.0", "k40"), ("7.0", "v100"), ("8.9", "v100"), ("12.0", "h100")):
            with self.subTest(capability):
                self.card("Card", capability)
                self.assertEqual(self.located("cuda"), preset)

    def test_cuda_needs_a_usable_card(self) -> None:
        self.assertIn("none is visible", self.heddle("locate", "sparse", "cuda", status=1).stderr)
        self.card("Tesla K10", "3.0")
        self.assertIn("Tesla K10", self.heddle("locate", "sparse", "cuda", status=1).stderr)

    def test_the_visible_card_counts(self) -> None:
        self.tool("nvidia-smi", "echo '0, GPU-aa, Tesla V100, 7.0'; echo '1, GPU-bb, NVIDIA H100, 9.0'")
        for visible, preset in (("0,1", "v100"), ("1", "h100"), ("GPU-bb", "h100")):
            self.env["CUDA_VISIBLE_DEVICES"] = visible
            self.assertEqual(self.located("cuda"), preset)
        self.heddle("locate", "sparse", "cuda", status=1, CUDA_VISIBLE_DEVICES="")

    def test_an_old_driver_tells_the_card_by_name(self) -> None:
        self.tool("nvcc", CUDA_11)
        self.tool("nvidia-smi", "case $1 in *compute_cap) exit 2 ;; esac; echo '0, GPU-aa, Tesla K40m'")
        self.assertEqual(self.located("cuda"), "k40")

    def test_simt_takes_the_build_that_is_least_work(self) -> None:
        self.assertEqual(self.located("simt"), "v100")
        self.tool("nvcc", CUDA_13)
        self.assertEqual(self.located("simt"), "v100")
        shutil.rmtree(self.build)
        self.assertEqual(self.located("simt"), "h100")
        self.env["HEDDLE_SIMT_BUILD"] = "v100"
        self.assertEqual(self.located("simt"), "v100")


class Testing(GpuSandbox):
    def builds_tested(self, *arguments: str, status: int = 0) -> list[str]:
        return [line.split()[-1] for line in self.heddle("test", *arguments, status=status).stdout.splitlines()]

    def test_without_nvcc_the_cuda_tests_are_said_to_be_skipped(self) -> None:
        done = self.heddle("test", "-R", "spmv", HEDDLE_JOBS="3")
        self.assertIn("CUDA tests were skipped", done.stderr)
        self.assertEqual(self.calls("ctest"), ["ctest --parallel 3 --output-on-failure -R spmv"])
        self.heddle("test", "--gpu-only", status=1)

    def test_the_emulator_stands_in_for_a_card_that_is_absent_or_too_old(self) -> None:
        self.tool("nvcc", CUDA_12)
        emulator = f"{self.build}/host/bin/heddle;trace;--quiet;--"
        self.assertEqual(self.builds_tested(), ["host", "h100"])
        self.assertEqual(self.configured("h100")["HEDDLE_TEST_RUNNER"], emulator)
        self.card("Tesla V100", "7.0")
        self.assertEqual(self.builds_tested(), ["host", "v100"])
        self.assertEqual(self.configured("v100")["HEDDLE_TEST_RUNNER"], "")
        self.assertEqual(self.builds_tested("--gpu", "h100", "--gpu-only"), ["h100"])
        self.assertEqual(self.configured("h100")["HEDDLE_TEST_RUNNER"], emulator)

    def test_a_path_with_spaces_skips_the_cuda_tests_unless_they_are_asked_for(self) -> None:
        self.tool("nvcc", CUDA_13)
        self.env["HEDDLE_BUILD_DIR"] = "my build"
        self.assertRegex(self.heddle("test").stderr, "CUDA tests were skipped: .*spaces")
        self.heddle("test", "--gpu", "h100", status=1)

    def test_host_only_leaves_cuda_alone(self) -> None:
        self.tool("nvcc", CUDA_13)
        self.assertEqual(self.builds_tested("--host-only"), ["host"])
        self.assertEqual(self.calls("nvcc"), [])

    def test_any_failure_fails_the_command(self) -> None:
        self.tool("nvcc", CUDA_13)
        for failing in ("host", "h100"):
            self.hook("ctest", f'[ "${{PWD##*/}}" != {failing} ] || {{ echo {failing}; exit 8; }}')
            self.assertEqual(self.builds_tested(status=1), ["host", "h100"])
        self.hook("ninja", 'case "$*" in *h100*) exit 1 ;; esac')
        self.assertEqual(self.builds_tested(status=1), ["host"])
