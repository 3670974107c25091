import argparse

HELP = "find objects in pictures and videos, and draw them or write first labels"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run_folder", metavar="RUN")
    add("images", nargs="+", metavar="IMAGES", help="pictures, videos, or folders of them")
    add("--out", required=True, metavar="DIR", help="for the overlays and predictions.json")
    add(
        "--min-score", type=float, metavar="F", help="from 0 to 1 (default: the run's recommendation, or 0.5)"
    )
    add("--every", type=int, default=1, metavar="N", help="take every Nth frame of a video (default: 1)")
    add("--coco", action="store_true", help="also write DIR/labels, a COCO dataset for you to correct")


def run(args: argparse.Namespace) -> None:
    from cluttergen.training import run_in_train_env

    options = {key: getattr(args, key) for key in ("images", "out", "min_score", "every", "coco")}
    run_in_train_env("predict", {"run": args.run_folder, **options})
