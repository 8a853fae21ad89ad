"""The rules of docs/architecture.md that can be read off the sources."""

from __future__ import annotations

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ["backends", "core", "algorithms", "perf", "tests"]  # each may include those before it
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](?:heddle/|(?:\.\./)+)(\w+)/', re.MULTILINE)
TARGET_SPECIFIC = re.compile(
    r"""
      ^[ \t]*\#[ \t]*(?:if|ifdef|ifndef|elif)\b(?![ \t]+(?:__cplusplus|HEDDLE_H)$).*  # but for the C header's own
    | ^[ \t]*\#[ \t]*include[ \t]*<(?:\w*intrin|arm_\w+|cuda\w*|omp)\.h>
    | ^[ \t]*\#[ \t]*pragma[ \t]+omp\b
    | \bKOKKOS_IF_ON_\w+
    | \bKokkos::(?:Cuda|OpenMP|Serial)\w*
    | \b(?:asm|__asm__|__m(?:128|256|512)\w*|threadIdx|blockIdx)\b
    | \b(?:_mm\w+|__(?!attribute__)[a-z]\w+)(?=\()
    """,
    re.MULTILINE | re.VERBOSE,
)


def sources_in(layer: str) -> dict[str, str]:
    paths = (path for path in (ROOT / layer).rglob("*") if {".h", ".hpp", ".cpp", ".cu", ".cuh"} & set(path.suffixes))
    return {str(path.relative_to(ROOT)): path.read_text(encoding="utf-8") for path in paths}


def layers_above(layer: str, text: str) -> list[str]:
    return [name for name in INCLUDE.findall(text) if name in LAYERS[LAYERS.index(layer) + 1 :]]


def target_specific(text: str) -> list[str]:
    return TARGET_SPECIFIC.findall(COMMENT_OR_STRING.sub("", text))


class Structure(unittest.TestCase):
    def test_includes_point_one_way(self) -> None:
        for layer in LAYERS:
            sources = sources_in(layer)
            self.assertTrue(sources, layer)
            self.assertEqual({name: up for name, text in sources.items() if (up := layers_above(layer, text))}, {})

    def test_algorithms_leave_what_differs_to_backends(self) -> None:
        sources = sources_in("algorithms")
        self.assertEqual({name: found for name, text in sources.items() if (found := target_specific(text))}, {})

    def test_a_wrong_include_is_seen(self) -> None:
        text = '#include "heddle/backends/a.hpp"\n#include <heddle/perf/b.hpp>\n#include "../../algorithms/c.hpp"\n'
        self.assertEqual(layers_above("core", text), ["perf", "algorithms"])

    def test_code_for_one_target_is_seen_but_not_talk_of_it(self) -> None:
        for line in (
            "#ifdef KOKKOS_ENABLE_CUDA",
            "#  if defined(__AVX2__)",
            "#include <immintrin.h>",
            "#pragma omp parallel for",
            "KOKKOS_IF_ON_DEVICE((return 1;))",
            "std::is_same_v<Space, Kokkos::Cuda>",
            "sum = _mm256_add_pd(a, b);",
            "value = __shfl_sync(mask, value, 0);",
            "count = __builtin_popcount(word);",
            'asm volatile("pause");',
        ):
            with self.subTest(line):
                self.assertTrue(target_specific(f"int before;\n{line}\n"))
                self.assertFalse(target_specific(f"int before;  // {line}\n"))
