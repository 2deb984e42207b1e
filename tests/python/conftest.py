from pathlib import Path

import pytest

from .programs import ROOT, Program, output_of, run


def _build(folder: Path, source: str, *command: str | Path) -> Program:
    program = Program(ROOT / "fixtures" / source, folder / "program")
    output_of(command[0], program.source, *command[1:], "-g", "-o", program.executable)
    return program


@pytest.fixture(scope="session")
def swift(tmp_path_factory: pytest.TempPathFactory) -> Program:
    flags = [str(ROOT / "fixtures/swift/support.swift"), "-Onone", "-parse-as-library"]
    return _build(tmp_path_factory.mktemp("swift"), "swift/formatters.swift", "swiftc", *flags)


@pytest.fixture(scope="session")
def cxx(tmp_path_factory: pytest.TempPathFactory) -> Program:
    return _build(tmp_path_factory.mktemp("cxx"), "cxx/formatters.cpp", "g++", "-std=c++20")


@pytest.fixture(scope="session")
def swift_lldb() -> str:
    found = run(ROOT / "scripts/find-lldb", "swift")
    if found.returncode:
        pytest.skip(found.stderr.strip())
    return found.stdout.strip()
