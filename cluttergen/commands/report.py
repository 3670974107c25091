import argparse

from cluttergen.renames import add_rename_argument, parse_renames

HELP = "write one offline HTML page about a dataset or a run"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="DATASET|RUN")
    add("--out", metavar="FILE", help="default: report.html inside it")
    add(
        "--pictures",
        type=int,
        metavar="N",
        help="to show (default: 96 images, or 48 of each kind of mistake)",
    )
    add = parser.add_argument_group("for a dataset").add_argument
    add("--real", metavar="DATASET|FOLDER", help="real photos to compare with, labelled or not")
    add = parser.add_argument_group("for a run").add_argument
    add("--val", metavar="DATASET", help="labelled pictures to score on (default: the run's own --val)")
    add("--min-score", type=float, metavar="S", help="for the mistakes (default: the score with the best F1)")
    add_rename_argument(add)


def run(args: argparse.Namespace) -> None:
    from cluttergen.reporting import write_report

    page = write_report(
        args.source,
        real=args.real,
        val=args.val,
        out=args.out,
        pictures=args.pictures,
        min_score=args.min_score,
        rename=parse_renames(args.rename),
    )
    print(f"Wrote {page.absolute()}")
