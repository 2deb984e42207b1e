#include "control/step.h"

#include "commands/commands.h"

namespace closure {
namespace {

class StepIn final : public Command {
  void declare(Options &) override {}

  std::string run(const Invocation &invocation) override {
    control::requireLiveProcess(invocation.target, "step");
    control::Outcome outcome = control::stepIntoClosure(invocation.target, invocation.frame);
    invocation.hasResumed = outcome.hasResumed;
    return outcome.text;
  }
};

} // namespace

const CommandInfo stepCommand{
    "step", "Step into the closure that this line calls, past all wrappers.", "closure step",
    R"(  -> 40     let result = handler(request)
  (lldb) closure step
  frame #0: closure #1 in makeHandler(_:) at Server.swift:32
  -> 32       served += 1
)",
    makeCommand<StepIn>};

} // namespace closure
