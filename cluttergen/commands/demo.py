import argparse
from pathlib import Path

HELP = "render markers, train on them and score the result, in under 10 minutes"

_PICTURES = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("out/demo"), metavar="DIR", help="default: out/demo")
    parser.add_argument("--images", type=int, default=200, metavar="N", help="default: 200")
    parser.add_argument("--minutes", type=float, default=4.5, metavar="N", help="of training (default: 4.5)")


def run(args: argparse.Namespace) -> None:
    from cluttergen.cli import run_command
    from cocoset.coco import read_dataset
    from cocoset.images import read_picture, write_picture
    from cocoset.overlay import contact_sheet

    data, trained, overlays = (args.out / name for name in ("data", "run", "predictions"))
    print("1/3 Rendering and distorting", flush=True)
    run_command("generate", "demo", "--images", args.images, "--out", data)
    held_out = [sample.file() for sample in read_dataset(data / "val.json").samples[:_PICTURES]]
    print("2/3 Training, then scoring on pictures that were held out", flush=True)
    run_command(
        "train",
        "--data",
        data / "train.json",
        "--val",
        data / "val.json",
        "--minutes",
        args.minutes,
        "--out",
        trained,
    )
    print("3/3 Predicting", flush=True)
    run_command("predict", trained, *held_out, "--out", overlays)
    sheet = args.out / "predictions.jpg"
    write_picture(
        sheet, contact_sheet([read_picture(overlays / path.name) for path in held_out if path], columns=3)
    )
    print(f"See the predictions in {sheet.absolute()}")
