"""The three ways to install. scripts/test-packages runs these, since they compile the plugin."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from .user import BUILD, LLDB, ROOT, User, line_of, run_to_serving

pytestmark = pytest.mark.packages

NOTICES = {"LICENSE", *(path.name for path in (ROOT / "licenses").iterdir())}
SYSTEM_LIBRARIES = {"libz", "libzstd", "libstdc++", "libgcc_s", "libm", "libc", "ld-linux-x86-64"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Built as `pip install git+URL` builds it, but unoptimised, which takes half the time."""
    folder = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip", "wheel", "--no-cache-dir", "--wheel-dir", str(folder)]
    settings = {"CC": "gcc", "CXX": "g++", "CMAKE_ARGS": "-DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG"}
    subprocess.run([*pip, f"git+{ROOT.as_uri()}"], env=os.environ | settings, check=True)
    (built,) = folder.glob("*.whl")
    return built


def check_installation(user: User, prefix: Path, server: Path) -> None:
    user.output(prefix / "bin/lldb-closure", "install")
    commands = ["-o", "closure show handler", "-o", "script print(lldb_closure.__file__)"]
    commands += ["-o", "script print(*(l for l in open('/proc/self/maps') if 'closure.so' in l))"]
    output = user.output(LLDB, "-b", *run_to_serving(), *commands, server)
    assert f"server.swift:{line_of('handler')}" in output
    assert "port: Int = 8080" in output
    loaded = [line for line in output.splitlines() if line.endswith((".so", ".py"))]
    assert len(loaded) > 1
    assert all(str(prefix) in line for line in loaded)


def test_the_wheel_in_a_clean_environment(user: User, wheel: Path, server: Path) -> None:
    prefix = user.home / "a venv"
    user.output(sys.executable, "-m", "venv", prefix)
    user.output(prefix / "bin/pip", "install", "--no-index", wheel)
    check_installation(user, prefix, server)


def test_the_wheel_has_its_notices_and_needs_no_llvm(user: User, wheel: Path) -> None:
    assert "-py3-none-" in wheel.name
    with zipfile.ZipFile(wheel) as archive:
        assert {Path(name).name for name in archive.namelist()} >= NOTICES | {"py.typed"}
        plugin = archive.extract("lldb_closure/liblldb_closure.so", user.home)
    entries = [line.split() for line in user.output("objdump", "-p", plugin).splitlines()]
    needed = {entry[1].partition(".so")[0] for entry in entries if entry[:1] == ["NEEDED"]}
    assert "libc" in needed
    assert needed <= SYSTEM_LIBRARIES


def test_cmake_install_then_moved(user: User, server: Path) -> None:
    user.output("cmake", "--install", BUILD, "--prefix", user.home / "staged")
    prefix = (user.home / "staged").rename(user.home / "a prefix")
    assert {path.name for path in (prefix / "share").rglob("*")} >= NOTICES
    check_installation(user, prefix, server)


def test_a_source_build_names_every_missing_package(user: User) -> None:
    nothing_found = [f"-DCMAKE_FIND_ROOT_PATH={user.home}"]
    nothing_found += [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY")]
    result = user.run("cmake", "-S", ROOT, "-B", "build", *nothing_found)
    assert result.returncode != 0
    assert "install llvm-19-dev liblldb-19-dev libcli11-dev zlib1g-dev libzstd-dev" in result.stderr


def test_a_source_build_names_the_missing_compiler(user: User) -> None:
    for tool in ("cmake", "ninja"):
        (user.home / tool).symlink_to(shutil.which(tool) or tool)
    result = user.run("cmake", "-S", ROOT, "-B", "build", "-GNinja", PATH=user.home, CXX="absent")
    assert "apt-get install g++" in " ".join(result.stderr.split())
