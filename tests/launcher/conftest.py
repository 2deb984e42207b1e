import subprocess
from pathlib import Path

import pytest

from .user import ROOT, SERVER, User


@pytest.fixture
def user(tmp_path: Path) -> User:
    (tmp_path / "home").mkdir()
    return User(tmp_path / "home")


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Path:
    program = tmp_path_factory.mktemp("server") / "the server"
    sources = [SERVER, ROOT / "fixtures/swift/support.swift"]
    flags = ["-g", "-Onone", "-parse-as-library", "-module-name", "Server"]
    subprocess.run(["swiftc", *sources, *flags, "-o", program], check=True)
    return program
