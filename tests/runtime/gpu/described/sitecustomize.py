"""Gives the described disks and memory to every Python that has this folder on its path."""

import shutil
from pathlib import Path

import disks
import host

shutil.disk_usage = disks.disk_usage
Path.read_text = host.read_text
