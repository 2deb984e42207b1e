"""The plugin against a generated C++ program for each compiler, library and level."""

import pytest

from .cxx import Blocks, Cxx
from .cxx.type_names import canonical
from .debugger import Debugger
from .runner import Runner

BUILDS = [*((Cxx, build) for build in Cxx.builds), (Blocks, "clang-O0"), (Blocks, "libc++-O2")]


@pytest.mark.parametrize(("language", "build"), BUILDS)
def test_the_plugin_agrees_with_the_program(language, build, tmp_path):
    # A seed of its own for each build covers the most kinds of closure in the time.
    seed = 1 + BUILDS.index((language, build))
    tally = Runner(language(tmp_path), Debugger(), tmp_path).tally(range(seed, seed + 1), build)
    print("\n".join(tally.details()))
    share = 1 if build.endswith("O0") else 0.95
    assert tally.wrong == 0
    assert tally.values_right >= share
    assert tally.names_right >= share


@pytest.mark.parametrize("language", [Cxx, Blocks])
def test_a_seed_fixes_the_program(language, tmp_path):
    generate = language(tmp_path).generate
    assert generate(7, 10) == generate(7, 10)
    assert generate(7, 10) != generate(8, 10)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("long unsigned int", "unsigned long"),
        ("std::map<short int, const char*>", "std::map<short, const char *>"),
        ("std::array<int, 3UL>", "std::array<int, 3>"),
        ("std::function<int (int)>", "std::function<int(int)>"),
        ("void (^)(void)", "void (^)()"),
        ("const Record1 &", "Record1"),
    ],
)
def test_spellings_of_one_type_are_equal(one, other):
    assert canonical(one) == canonical(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("unsigned int", "int"),
        ("long long", "long"),
        ("Record1 *", "Record1"),
        ("std::__1::vector<int>", "std::vector<int>"),
        ("std::vector<int, std::allocator<int> >", "std::vector<int>"),
    ],
)
def test_other_types_and_long_spellings_differ(one, other):
    assert canonical(one) != canonical(other)
