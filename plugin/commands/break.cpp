#include "commands/commands.h"
#include "control/errand.h"
#include "control/instance.h"
#include "core/text.h"

namespace closure {
namespace {

class Break final : public Command {
  void declare(Options &options) override {
    options.subjects(subjects);
    options.flag("-i,--instance", isForInstance,
                 "Stop only for this closure, not for others with the same body");
    options.flag("--no-free-check", skipsFreeCheck,
                 "With --instance, do not trap free() to notice the closure's end");
  }

  std::string run(const Invocation &invocation) override {
    control::requireLiveProcess(invocation.target, "break");
    Session session(invocation.target);
    Finder finder(session.debuggee(), invocation.frame, session.limits());
    control::Body body =
        control::findBody(session.debuggee(), finder.reader.open(finder.find(onlyOne(subjects))));
    control::InstanceBreakpoint made =
        isForInstance ? control::breakInInstance(session, body, !skipsFreeCheck)
                      : control::InstanceBreakpoint{control::breakIn(session.target, body)};

    std::string text =
        format("Breakpoint {0}: {1}", made.breakpoint.GetID(), printable(body.describe()));
    if (isForInstance)
      text += ", only for the context at " + hex(body.closure.context->address);
    else if (made.breakpoint.GetNumResolvedLocations() > 1)
      text += format(", in {0} copies", made.breakpoint.GetNumResolvedLocations());
    text += "\n";
    for (const std::string &note : body.closure.notes)
      text += "note: " + note + "\n";
    return text + made.caveats;
  }

  std::vector<Subject> subjects;
  bool isForInstance = false;
  bool skipsFreeCheck = false;
};

} // namespace

const CommandInfo breakCommand{"break", "Set a breakpoint in a closure's body.",
                               "closure break [--instance] WHAT",
                               R"(  (lldb) closure break self.onTick
  Breakpoint 2: closure #1 in Clock.start(step:) at Clock.swift:14
  (lldb) closure break --instance handlers[7]
  Breakpoint 3: closure #1 in makeHandler(_:) at Server.swift:31, only for the context at 0x55555556b2a0
)",
                               makeCommand<Break>};

} // namespace closure
