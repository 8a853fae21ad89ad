"""The manual's links lead somewhere, and the README's table of pages leads to every page."""

from __future__ import annotations

import re
import tempfile
import unittest
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parents[2]
FENCED = re.compile(r"^[ \t]*```.*?^[ \t]*```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"(`+).+?\1")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)")
HEADING = re.compile(r"^#+ +(.*\S)", re.MULTILINE)
TABLE_OF_PAGES = re.compile(r"^\| Page \|.*\n(?:\|.*\n)+", re.MULTILINE)


def pages_of(root: Path) -> list[Path]:
    return [root / "README.md", *sorted((root / "docs").rglob("*.md"))]


def prose_of(page: Path) -> str:
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them: without punctuation, and numbered where a heading repeats."""
    names = [
        re.sub(r"[^\w -]", "", LINK.sub("", heading).lower()).replace(" ", "-")
        for heading in HEADING.findall(prose_of(page))
    ]
    return {f"{name}-{earlier}" if (earlier := names[:at].count(name)) else name for at, name in enumerate(names)}


def links_in(page: Path, text: str) -> dict[str, tuple[Path, str]]:
    """The file and the anchor of each relative link."""
    parts = {link: urlsplit(link) for link in LINK.findall(CODE_SPAN.sub("", text))}
    return {
        link: ((page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment))
        for link, url in parts.items()
        if not url.scheme
    }


def broken_links(root: Path) -> list[str]:
    return [
        f"{page.relative_to(root)}: {link}"
        for page in pages_of(root)
        for link, (target, anchor) in links_in(page, prose_of(page)).items()
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors_of(target))
    ]


def unreached_pages(root: Path) -> list[str]:
    """A page is reached if the table links to it, or a page that is reached does."""
    readme, *pages = pages_of(root)
    unreached = set(pages)
    waiting = [(readme, table) for table in TABLE_OF_PAGES.findall(prose_of(readme))]
    while waiting:
        found = unreached & {target for target, _ in links_in(*waiting.pop()).values()}
        unreached -= found
        waiting += [(page, prose_of(page)) for page in found]
    return sorted(str(page.relative_to(root)) for page in unreached)


class Manual(unittest.TestCase):
    def manual_of(self, pages: dict[str, str]) -> Path:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        root = Path(folder.name).resolve()
        (root / "docs").mkdir()
        for name, text in pages.items():
            (root / name).write_text(text, encoding="utf-8")
        return root

    def test_links_lead_somewhere(self) -> None:
        self.assertEqual(broken_links(ROOT), [])

    def test_the_table_of_pages_reaches_every_page(self) -> None:
        self.assertIn(ROOT / "docs/architecture.md", pages_of(ROOT))
        self.assertEqual(unreached_pages(ROOT), [])

    def test_a_broken_link_is_seen_but_not_in_code(self) -> None:
        root = self.manual_of(
            {
                "README.md": "[a](docs/a.md#the-sites-c) [`b`](docs/b.md) ![c](c.png) [d](https://example.org/d)\n",
                "docs/a.md": "# The site's `C++`\n## Cost\n## Cost\n[a](#cost-1) [b](#cost-2) [c](../README.md#cost)\n"
                "`f[0](x)` [d](#comment)\n```sh\n# comment\ng[0](y)\n```\n",
            }
        )
        self.assertEqual(
            broken_links(root),
            ["README.md: docs/b.md", "README.md: c.png"]
            + [f"docs/a.md: {link}" for link in ("#cost-2", "../README.md#cost", "#comment")],
        )

    def test_a_page_that_the_table_does_not_reach_is_seen(self) -> None:
        root = self.manual_of(
            {
                "README.md": "| Page | Topic |\n|---|---|\n| [a](docs/a.md) | A |\n\n[c](docs/c.md)\n",
                "docs/a.md": "[b](b.md#b) [home](../README.md)\n",
                "docs/b.md": "# B\n[a](a.md)\n",
                "docs/c.md": "[d](d.md)\n",
                "docs/d.md": "[c](c.md)\n",
            }
        )
        self.assertEqual(unreached_pages(root), ["docs/c.md", "docs/d.md"])
