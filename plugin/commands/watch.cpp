#include "control/watch.h"

#include "commands/commands.h"
#include "control/errand.h"

namespace closure {
namespace {

class WatchCapture final : public Command {
  void declare(Options &options) override {
    options.subjects(subjects);
    options.flag("--no-free-check", skipsFreeCheck,
                 "Do not trap free() to notice the end of the storage");
  }

  std::string run(const Invocation &invocation) override {
    control::requireLiveProcess(invocation.target, "watch");
    Session session(invocation.target);
    Finder finder(session.debuggee(), invocation.frame, session.limits());
    return control::watchValue(session, finder, onlyOne(subjects), !skipsFreeCheck);
  }

  std::vector<Subject> subjects;
  bool skipsFreeCheck = false;
};

} // namespace

const CommandInfo watchCommand{"watch", "Stop when a captured variable changes.",
                               "closure watch WHAT",
                               R"(  (lldb) closure watch tick.total
  Watchpoint 1: tick.total: Int = 25
    8 bytes at 0x55555556b290, in the box at 0x55555556b280
  (lldb) continue
  Watchpoint 1: tick.total changed
    old: 25
    new: 40
)",
                               makeCommand<WatchCapture>};

} // namespace closure
