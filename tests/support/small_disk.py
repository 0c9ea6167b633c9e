"""Runs the program where a folder has little room."""

import subprocess

import pytest

from analyzer import PROGRAM


def in_own_tmpfs(folder, size, *args, launcher=()):
    """Runs the program with a tmpfs at `folder` that only it can see."""
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c",
             f'mount -t tmpfs -o size={size} tmpfs "$0" && exec "$@"', folder]
    if subprocess.run([*mount, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user may not mount a private tmpfs")
    return subprocess.run([*mount, *launcher, PROGRAM, *args], capture_output=True, text=True)
