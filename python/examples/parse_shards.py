"""Parse a folder of shards on a Dask cluster. Each output is what `arcwise parse SHARD` prints.

A shard is raw text or CoNLL-U, and may be compressed. Every worker must have arcwise installed and
see both folders. An output appears whole or not at all, so a run that was cut off can be started
again, and does only what is left.
"""

import argparse
from pathlib import Path

import arcwise
from dask.distributed import Client


def parse_shard(shard: Path, output: Path, parser: arcwise.Parser) -> int:
    # Dask runs a task on each core, so each task takes one thread.
    document = parser.parse(shard, threads=1)
    document.save(output)
    return len(document)


def parse_folder(client: Client, parser: arcwise.Parser, source: Path, target: Path) -> int:
    """Write TARGET/NAME.conllu for each SOURCE/NAME that lacks it, and count the sentences."""
    target.mkdir(parents=True, exist_ok=True)
    # The model is pickled and sent to each worker once, not with every task.
    [model] = client.scatter([parser], broadcast=True)
    tasks = []
    for shard in sorted(source.resolve().iterdir()):
        output = target.resolve() / f"{shard.name}.conllu"
        if shard.is_file() and not shard.name.startswith(".") and not output.exists():
            tasks.append(client.submit(parse_shard, shard, output, model, pure=False))
    return sum(client.gather(tasks))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("source", type=Path, help="the folder of shards")
    options.add_argument("target", type=Path, help="the folder for the results")
    options.add_argument("--model", type=Path, help="default: the English parser")
    options.add_argument("--scheduler", help="a cluster's address; default: a local cluster")
    options.add_argument("--workers", type=int, help="the processes of a local cluster")
    args = options.parse_args()
    local = {} if args.scheduler else {"n_workers": args.workers, "dashboard_address": None}
    with Client(args.scheduler, **local) as client:
        sentences = parse_folder(client, arcwise.Parser(args.model), args.source, args.target)
    print(f"parsed {sentences} sentences")


if __name__ == "__main__":
    main()
