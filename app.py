"""`python app.py` is `voicebooth serve`, and takes the same flags."""

import sys

from voicebooth.cli.main import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
