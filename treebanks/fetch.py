#!/usr/bin/env python3
"""Fetch Universal Dependencies treebanks, at pinned tags, into the ARCWISE_DATA layout.

Needs git and Python 3.11. With no name, lists the treebanks of the manifest.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from collections.abc import Iterator
from pathlib import Path

MANIFEST = Path(__file__).with_name("manifest.toml")
SOURCE = "https://github.com/UniversalDependencies"


def paragraphs(conllu: Path) -> Iterator[str]:
    """The text of each paragraph, put together from the tokens and their SpaceAfter."""
    text = ""
    range_end = 0
    with conllu.open(encoding="utf-8") as lines:
        for line in lines:
            fields = line.rstrip("\n").split("\t")
            if line.startswith(("# newdoc", "# newpar")) and text:
                yield text
                text = ""
            elif not line.strip():
                range_end = 0
            elif ids := re.match(r"(\d+)(?:-(\d+))?\t", line):
                if int(ids[1]) > range_end:
                    joined = "SpaceAfter=No" in fields[-1].split("|")
                    text += fields[1] + ("" if joined else " ")
                range_end = int(ids[2] or range_end)
    if text:
        yield text


def write_text(conllu: Path) -> None:
    """Writes the raw text beside a file, wrapped at 80 so that lines do not give sentences away."""
    wrapper = textwrap.TextWrapper(80, break_long_words=False, break_on_hyphens=False)
    text = "".join(wrapper.fill(paragraph) + "\n\n" for paragraph in paragraphs(conllu))
    conllu.with_suffix(".txt").write_text(text, encoding="utf-8")


def fetch(url: str, tag: str, folder: Path) -> None:
    """Fills `folder`, which appears only once it is complete."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        clone, staged = Path(scratch, "clone"), Path(scratch, "staged")
        git = ["git", "-c", "advice.detachedHead=false", "-c", "core.autocrlf=false"]
        command = [*git, "clone", "--quiet", "--depth=1", f"--branch={tag}", "--", url, str(clone)]
        if subprocess.run(command, check=False).returncode != 0:
            sys.exit(f"error: could not fetch {url} at {tag}")
        staged.mkdir()
        for file in [*clone.glob("*.conllu"), *clone.glob("LICENSE*")]:
            shutil.copyfile(file, staged / file.name)
        for conllu in [*staged.glob("*-dev.conllu"), *staged.glob("*-test.conllu")]:
            write_text(conllu)
        staged.rename(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as UD_English-EWT")
    parser.add_argument("--tag", help="the release to fetch (default: the manifest's)")
    parser.add_argument(
        "--into",
        type=Path,
        default=os.environ.get("ARCWISE_DATA"),
        help="the data folder (default: $ARCWISE_DATA)",
    )
    parser.add_argument("--source", default=SOURCE, help="the URL that holds the repositories")
    args = parser.parse_args()
    manifest = tomllib.loads(MANIFEST.read_text(encoding="utf-8"))

    if not args.names:
        for name, entry in manifest.items():
            print(f"{name:22}{entry['tag']:8}{entry['licence']}")
    elif args.into is None:
        parser.error("set ARCWISE_DATA or give --into")
    for name in args.names:
        if not re.fullmatch(r"UD_[\w-]+", name):
            parser.error(f"{name!r} is not a treebank's name, such as UD_English-EWT")
        if not args.tag and name not in manifest:
            parser.error(f"{name} is not in the manifest; give its release, as in --tag r2.16")
        tag = args.tag or manifest[name]["tag"]
        folder = args.into / name
        if folder.exists():
            print(f"{folder} exists and is left as it is; remove it to fetch it again")
            continue
        fetch(f"{args.source}/{name}", tag, folder)
        print(f"fetched {name} {tag} into {folder}; its terms are in its LICENSE file")


if __name__ == "__main__":
    main()
