"""The launcher's own commands: `heddle build`, `test`, `bundle` and `package`."""

from __future__ import annotations

import argparse
import os
import subprocess
from pathlib import Path

from . import bundle, record
from .build import build
from .cards import GPUS, Card, Gpu, find_card, nearest_gpu
from .locate import gpu_at_hand
from .messages import LauncherError, UsageError, say
from .process import supervised
from .requirements import VALGRIND
from .settings import BENCH_OPTION, CPU_ARCH, TESTS_OPTION, Settings

SETTINGS_HELP = """\
environment:
  CXX                     the C++ compiler (g++)
  CMAKE_PREFIX_PATH       where to look for Kokkos and other libraries
  HEDDLE_BUILD_DIR        where to build (build/ in the checkout)
  HEDDLE_CACHE            where to keep dependencies (~/.cache/heddle)
  HEDDLE_CMAKE_ARGS       more arguments for CMake
  HEDDLE_CPU_ARCH         the processor to compile for, as in -march (this machine's)
  HEDDLE_GPU_ARCH         the card of the site's Kokkos, if it is not a K40, V100 or H100: AMPERE80
  HEDDLE_JOBS             how many compilers or tests run at once
  HEDDLE_NO_INSTALL=1     install and download nothing
  HEDDLE_SIMT_BUILD       the GPU build that the emulator runs: k40, v100 or h100
  HEDDLE_TRILINOS_SOURCE  a downloaded copy of the trilinos source package

docs/building.md has the details."""


def build_command(settings: Settings, arguments: list[str]) -> int:
    parser = _parser("build", "Build the library, the command, its workers and the tests.")
    parser.add_argument("--gpu", choices=sorted(GPUS), help="make the CUDA build for this card instead of the host's")
    parser.add_argument("--bench", action="store_true", help="also build the benchmarks, fetching their peers")
    chosen = parser.parse_args(arguments)
    options = _test_options(settings, GPUS[chosen.gpu], find_card()) if chosen.gpu else {TESTS_OPTION: "ON"}
    if chosen.bench:
        options[BENCH_OPTION] = "ON"
    say(f"built {build(settings, chosen.gpu or 'host', 'all', options, recheck=True)}")
    return 0


def test_command(settings: Settings, arguments: list[str]) -> int:
    parser = _parser(
        "test",
        "Build and run the tests of the host build and then, if there is an nvcc, those of a CUDA build,\n"
        "which run in the PTX emulator where there is no card. Other arguments go to ctest.",
    )
    parser.add_argument("--gpu", choices=sorted(GPUS), help="test this CUDA build, fetching its toolkit if need be")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--host-only", action="store_true", help="leave out the CUDA tests")
    only.add_argument("--gpu-only", action="store_true", help="leave out the host's tests")
    chosen, ctest_arguments = parser.parse_known_args(arguments)
    if chosen.host_only and chosen.gpu:
        raise UsageError("--host-only and --gpu exclude each other")
    card = None if chosen.host_only else find_card()
    gpu = None if chosen.host_only else _gpu_to_test(settings, chosen.gpu, card)
    obstacle = settings.obstacle_to_cuda() if gpu else "no nvcc was found (./heddle test --gpu v100 fetches one)"
    if obstacle and (chosen.gpu or chosen.gpu_only):
        raise LauncherError(obstacle)

    host = build(settings, "host", "all", {TESTS_OPTION: "ON"})
    if not chosen.gpu_only and _valgrind_needs_its_own_build(host):
        build(settings, "valgrind", "heddle-regular", {})  # the smallest worker
    passed = {} if chosen.gpu_only else {"host tests": _ctest(settings, host, ctest_arguments)}
    if gpu and not obstacle:
        label = f"CUDA tests ({gpu.preset} build, {'on the card' if _runs_on(gpu, card) else 'in the emulator'})"
        try:
            folder = build(settings, gpu.preset, "all", _test_options(settings, gpu, card))
            passed[label] = _ctest(settings, folder, ctest_arguments)
        except LauncherError as error:
            say(str(error))
            passed[label] = False
    for label, success in passed.items():
        say(f"{label} {'passed' if success else 'FAILED'}")
    if obstacle and not chosen.host_only:
        say(f"the CUDA tests were skipped: {obstacle}")
    return 0 if all(passed.values()) else 1


def bundle_command(settings: Settings, arguments: list[str]) -> int:
    parser = _parser("bundle", "Pack the sources and every dependency for a machine that has no network.")
    parser.add_argument("file", type=_new_file, help="the tar file to write")
    parser.add_argument("--gpu", choices=sorted(GPUS), action="append", default=[], help="add this card's toolkit")
    more = "add a package from conda-forge, such as openmpi"
    parser.add_argument("--with", dest="more", metavar="PACKAGE", action="append", default=[], help=more)
    chosen = parser.parse_args(arguments)
    bundle.make(settings, chosen.file, [GPUS[name] for name in chosen.gpu], chosen.more)
    return 0


def package_command(settings: Settings, arguments: list[str]) -> int:
    parser = _parser("package", "Build the library, the command and its workers, and pack them with CPack.")
    parser.add_argument("--gpu", choices=sorted(GPUS), help="add the workers for this card, which simt runs too")
    chosen = parser.parse_args(arguments)
    if not settings.variable(CPU_ARCH):
        say(f"the archive will need a processor like this one. For others, set {CPU_ARCH}, say to x86-64-v3.")
    host = build(settings, "host", "all", {})
    workers = ["-D", f"HEDDLE_GPU_BUILD={build(settings, chosen.gpu, 'all', {})}"] if chosen.gpu else []
    return 0 if _succeeds(["cpack", *workers], host) else 1


COMMANDS = {"build": build_command, "test": test_command, "bundle": bundle_command, "package": package_command}


def _new_file(text: str) -> Path:
    path = Path(text).absolute()
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"'{text}' is not a file's name in a folder that exists")
    return path


def _parser(name: str, description: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"./heddle {name}",
        description=description,
        epilog=SETTINGS_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def _valgrind_needs_its_own_build(host: Path) -> bool:
    known = record.load(host)
    return known is not None and "avx512f" in known.extensions and VALGRIND.is_present()


def _gpu_to_test(settings: Settings, named: str | None, card: Card | None) -> Gpu | None:
    if named:
        return GPUS[named]
    at_hand = gpu_at_hand(settings)
    if at_hand and card and not os.environ.get("HEDDLE_SIMT_BUILD"):
        return nearest_gpu(card) or at_hand
    return at_hand


def _runs_on(gpu: Gpu, card: Card | None) -> bool:
    return card is not None and gpu.capability <= card.capability


def _test_options(settings: Settings, gpu: Gpu, card: Card | None) -> dict[str, str]:
    emulator = f"{settings.build_dir / 'host' / 'bin' / 'heddle'};trace;--quiet;--"
    return {TESTS_OPTION: "ON", "HEDDLE_TEST_RUNNER": "" if _runs_on(gpu, card) else emulator}


def _ctest(settings: Settings, folder: Path, arguments: list[str]) -> bool:
    return _succeeds(["ctest", "--parallel", str(settings.jobs), "--output-on-failure", *arguments], folder)


def _succeeds(command: list[str], folder: Path) -> bool:
    child = subprocess.Popen(command, cwd=folder)
    with supervised(child):
        return child.wait() == 0
