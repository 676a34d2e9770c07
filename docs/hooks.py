"""Gives MkDocs the pages that lie outside docs/, and the list of public names.

Links are written for the repository, so that they also work in the plain files.
"""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import tracescape

ROOT = Path(__file__).parents[1]
OUTSIDE_DOCS = ["README.md", "CHANGELOG.md", "config/**/*", "resources/**/*.md"]
RELATIVE_LINK = re.compile(r"(?<=\]\()[\w.][^):#]*(?=[#)])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for pattern in OUTSIDE_DOCS:
        for path in filter(Path.is_file, sorted(ROOT.glob(pattern))):
            address = _in_site(path.relative_to(ROOT).as_posix())
            files.append(File.generated(config, address, abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    source_folder = Path(str(page.file.abs_src_path)).parent.relative_to(ROOT).as_posix()
    site_folder = posixpath.dirname(page.file.src_uri) or "."

    def relinked(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(source_folder, link[0]))
        return posixpath.relpath(_in_site(target), site_folder)

    markdown = RELATIVE_LINK.sub(relinked, markdown)
    if page.file.src_uri == "api.md":
        for name, module in tracescape._MODULE_OF.items():
            markdown += f"\n::: tracescape.{module}.{name}\n"
    return markdown


def _in_site(path: str) -> str:
    """The site's address for a path in the repository."""
    if path == "README.md":
        return "project.md"  # MkDocs would take it for a second index page
    return path.removeprefix("docs/")
