import gzip
import re
import subprocess
import sys
from pathlib import Path

from conftest import ROOT, SAMPLE, command


def python(*arguments: str | Path, folder: Path) -> str:
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True, timeout=300)


def test_the_samples_of_the_manual_run(tmp_path: Path) -> None:
    (tmp_path / "treebanks").symlink_to(ROOT / "treebanks")
    manual = (ROOT / "docs/python.md").read_text("utf-8")
    samples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert "nsubj" in python("-c", "\n".join(samples), folder=tmp_path)


def test_two_dask_workers_give_the_commands_output(tmp_path: Path) -> None:
    (shards := tmp_path / "shards").mkdir()
    texts = re.findall(r"# text = (.*)", SAMPLE.read_text("utf-8"))
    (shards / "a.txt").write_text(" ".join(texts[:50]), "utf-8")
    (shards / "b.txt.gz").write_bytes(gzip.compress("\n\n".join(texts[50:]).encode()))
    (shards / "c.conllu").write_bytes(SAMPLE.read_bytes())
    (shards / "d.txt").touch()
    example = ROOT / "python/examples/parse_shards.py"
    python(example, "shards", "parsed", "--workers", "2", folder=tmp_path)
    outputs = {path.name: path.read_text("utf-8") for path in (tmp_path / "parsed").iterdir()}
    assert outputs == {
        f"{shard.name}.conllu": command("parse", shard) for shard in shards.iterdir()
    }
