#include "commands/commands.h"
#include "control/errand.h"

namespace closure {
namespace {

class Event final : public Command {
  void declare(Options &options) override {
    options.number("-n,--number", number, "The step or watchpoint that has something to report");
  }

  std::string run(const Invocation &invocation) override {
    control::Outcome outcome = control::Errand::deliver(number.value_or(0));
    invocation.hasResumed = outcome.hasResumed;
    return outcome.text;
  }

  std::optional<uint32_t> number;
};

const CommandInfo eventCommand{"event", "Run by `closure watch` and `closure step` at a stop.",
                               "_errand event -n N", "  Not for typing.\n", makeCommand<Event>};

} // namespace

void addEventCommand(lldb::SBDebugger &debugger) {
  addCommands(debugger, control::eventWord, {&eventCommand});
}

} // namespace closure
