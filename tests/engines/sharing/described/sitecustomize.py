"""Gives the described disks to every Python that has this folder on its path."""

import shutil

import disks

shutil.disk_usage = disks.disk_usage
