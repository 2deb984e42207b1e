"""The plugin against a few generated Swift programs."""

import pytest

from .debugger import Debugger
from .runner import Runner
from .swift import Swift
from .swift.program import generate
from .swift.type_names import as_written

SEEDS = range(1, 4)


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swift")
    return Runner(Swift(folder), Debugger(), folder)


@pytest.mark.parametrize(("build", "values", "names"), [("Onone", 1, 1), ("O", 0.95, 0.80)])
def test_the_plugin_agrees_with_the_program(runner, build, values, names):
    tally = runner.tally(SEEDS, build, jobs=2)
    print("\n".join(tally.details()))
    assert tally.wrong == 0
    assert tally.values_right >= values
    assert tally.names_right >= names


def test_a_seed_fixes_the_program():
    assert generate(7, 10) == generate(7, 10)
    assert generate(7, 10) != generate(8, 10)


@pytest.mark.parametrize(
    ("runtime", "written"),
    [
        ("Dictionary<String, Array<Optional<Int>>>", "[String: [Int?]]"),
        ("Optional<(Int, Shape) throws -> ()>", "((Int, any Shape) throws -> Void)?"),
        ("() async -> Optional<Int>", "() async -> Int?"),
        ("Optional<Optional<Error>>", "(any Error)??"),
        ("Pair<(x: Int, Bool), Set<UInt8>>", "Pair<(x: Int, Bool), Set<UInt8>>"),
    ],
)
def test_type_names_are_expected_as_a_person_writes_them(runtime, written):
    assert as_written(runtime) == written
