"""A whole program: it stores its closures, stops at the checkpoint, then runs each to report."""

from pathlib import Path

from ..language import CHECKPOINT
from ..source import Source, indented
from .closures import Closures
from .storage import PLACES


def generate(seed: int, count: int) -> str:
    source = Source(seed)
    closures = Closures(source)
    touches, reports = [], []
    for _ in range(count):
        signature = closures.signature()
        place = source.random.choice(PLACES)(source, signature.type, closures.make(signature))
        variable = source.name("stored")
        source.declare(f"var {variable}: {place.type} = {place.initialiser}")
        # A global is initialised when it is first used.
        touches.append(f"_ = opaque({variable})")
        path = variable + place.path
        call = signature.call(path + place.unwrap)
        reports.append(f'report(#"{path}"#, ({signature.type}).self) {{ {call} }}')

    main = ["static func main() {", *indented([*touches, f"{CHECKPOINT}()", *reports]), "}"]
    source.declare("@main enum Main {", *indented(main), "}")
    prelude = Path(__file__).with_name("Prelude.swift").read_text("utf-8")
    return f"// Seed {seed}.\n{prelude}\n" + "\n\n".join(source.declarations) + "\n"
