"""Takes seeds through generating, compiling, running, debugging and comparing."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .compare import compare
from .debugger import Debugger
from .language import Language
from .process import ToolError, output_of
from .tally import Case, Tally

CLOSURES_PER_SEED = 40


@dataclass(frozen=True)
class Runner:
    language: Language
    debugger: Debugger
    folder: Path
    """Keeps each source, and the program and LLDB commands of each seed that has findings."""

    def tally(self, seeds: range, build: str, jobs: int = 1) -> Tally:
        pool = ThreadPoolExecutor(jobs)
        try:
            results = pool.map(lambda seed: self._cases(seed, build), seeds)
            return Tally([case for cases in results for case in cases])
        finally:
            pool.shutdown(cancel_futures=True)

    def _cases(self, seed: int, build: str) -> list[Case]:
        program = self.folder.resolve() / build / f"seed{seed}"
        source = program.with_suffix(self.language.suffix)
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(self.language.generate(seed, CLOSURES_PER_SEED), "utf-8")
        self.language.compile(source, build, program)

        truths = self.language.read_truths(output_of(program))
        if len(truths) != CLOSURES_PER_SEED:
            raise ToolError(f"{program} reported {len(truths)} of {CLOSURES_PER_SEED} closures")
        answers = self.debugger.show(program, [truth.name or "" for truth in truths])
        pairs = zip(truths, answers, strict=True)
        verdicts = [compare(*pair, source, self.language.dialect) for pair in pairs]
        if not any(verdict.findings for verdict in verdicts):
            program.unlink()
        return [Case(seed, source, verdict) for verdict in verdicts]
