#include "heap/cycles.h"
#include "commands/heap_command.h"

namespace closure {
namespace {

class ListCycles final : public HeapCommand {
  std::string inspect(Session &session, Finder &) override {
    ProcessSpace space(session.debuggee());
    return report(heap::findCycles(space));
  }
};

} // namespace

const CommandInfo cyclesCommand{
    "cycles", "Find the strong cycles that run through closures, and the capture that breaks each.",
    "closure cycles [-j]",
    R"(  (lldb) closure cycles
  1000 leaked cycles of this shape, 536 kB:
    Socket                        one is at 0x55555556b1f0
      .onData -> closure at Socket.swift:12
      captures socket strongly -> back to the Socket
    To break it: [weak socket] at Socket.swift:12
)",
    makeCommand<ListCycles>};

} // namespace closure
