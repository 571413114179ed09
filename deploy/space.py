"""Uploads the repository as a Docker Space: `make space SPACE=you/voicebooth`."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub import HfApi, get_token

ROOT = Path(__file__).parents[1]


def stage(folder: Path) -> None:
    """Copy what git tracks, so that no stray key or recording is published."""
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, encoding="utf-8")
    for name in filter(None, tracked.split("\0")):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, folder / name)
    front_matter = Path(__file__).with_suffix(".yaml").read_bytes()
    readme = folder / "README.md"
    readme.write_bytes(b"---\n" + front_matter + b"---\n\n" + readme.read_bytes())


def upload(space: str, *, private: bool) -> str:
    """Not a git push: the hub refuses binary files that arrive that way."""
    hub = HfApi()
    with tempfile.TemporaryDirectory() as folder:
        stage(Path(folder))
        url = hub.create_repo(
            space, repo_type="space", space_sdk="docker", private=private, exist_ok=True
        )
        if hub.space_info(url.repo_id).sdk != "docker":
            raise ValueError("it is another kind of Space. Choose a new name")
        hub.upload_folder(
            repo_id=url.repo_id,
            repo_type="space",
            folder_path=folder,
            # A module left over from an earlier upload would be built into the image.
            delete_patterns=[f"{path.name}/*" for path in Path(folder).iterdir() if path.is_dir()],
            commit_message="Upload Voicebooth",
        )
    return str(url)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("space", metavar="SPACE", help="its name, as in you/voicebooth")
    parser.add_argument("--private", action="store_true", help="make a new Space private")
    options = parser.parse_args()
    if not get_token():
        sys.exit("Uploading needs a token that may write. Run `hf auth login`, or set HF_TOKEN.")
    try:
        print(f"The Space is building at {upload(options.space, private=options.private)}")
    except subprocess.CalledProcessError:
        sys.exit("Only files that git tracks are uploaded, so run this in a clone.")
    except Exception as error:
        sys.exit(f"{options.space} could not be uploaded: {error}")


if __name__ == "__main__":
    main()
