#include "commands/heap_command.h"
#include "host/dead_captures.h"

namespace closure {
namespace {

class Check final : public HeapCommand {
  std::string inspect(Session &session, Finder &) override {
    ProcessSpace space(session.debuggee());
    heap::Findings findings = heap::findDeadCaptures(space, Fates(session.debuggee()));
    for (const heap::Finding &finding : findings.findings)
      remember(session, finding.example);
    return report(findings);
  }
};

} // namespace

const CommandInfo checkCommand{
    "check", "Find captures that are already dead, freed contexts and very long thunk chains.",
    "closure check [-j]",
    R"(  (lldb) closure check
  lambda in Timer::start at timer.cpp:31
    `count` refers into a function that has returned. Capture it by value
    closure show --address 0x55555556b2c0
)",
    makeCommand<Check>};

} // namespace closure
