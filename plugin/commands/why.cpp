#include "heap/why.h"
#include "commands/heap_command.h"

namespace closure {
namespace {

class Why final : public HeapCommand {
  void declare(Options &options) override {
    InspectingCommand::declare(options); // NOLINT(bugprone-parent-virtual-call): it takes a WHAT.
    options.number("-c,--count", count, "Show up to N paths");
  }

  std::string inspect(Session &session, Finder &finder) override {
    ProcessSpace space(session.debuggee());
    return report(heap::findHolders(space, finder.goal(onlySubject()),
                                    std::max(count.value_or(defaultPathCount), 1U)));
  }

  std::optional<uint32_t> count;
};

} // namespace

const CommandInfo whyCommand{"why",
                             "Show what keeps an object or a closure alive: the paths to it from "
                             "globals, stacks and registers.",
                             "closure why [-j] [-c N] WHAT",
                             R"(  (lldb) closure why --object 0x55555556b1f0
  0x55555556b1f0: 1 of 1 strong reference found
    global observers -> [() -> Void]
      [41] -> closure at Screen.swift:20
      captures self strongly -> 0x55555556b1f0
)",
                             makeCommand<Why>};

} // namespace closure
