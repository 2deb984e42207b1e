#include "commands/command.h"

#include <lldb/API/SBThread.h>

namespace closure {

Invocation Invocation::selectedIn(lldb::SBDebugger &debugger) {
  lldb::SBTarget target = debugger.GetSelectedTarget();
  return {.target = target,
          .frame = target.GetProcess().GetSelectedThread().GetSelectedFrame(),
          .debugger = debugger};
}

std::string CommandInfo::run(const Invocation &invocation,
                             std::vector<std::string> arguments) const {
  std::unique_ptr<Command> command = make();
  Options options(name);
  command->declare(options);
  options.parse(std::move(arguments));
  return command->run(invocation);
}

void InspectingCommand::declare(Options &options) {
  options.subjects(subjects);
  declareJson(options);
}

void InspectingCommand::declareJson(Options &options) {
  options.flag("-j,--json", asJson, "Print one line of JSON");
}

void InspectingCommand::declareLimits(Options &options) {
  options.number("-D,--depth", depth, "Go N levels deep, in place of target.max-children-depth");
  options.flag("-A,--show-all-children", showsAll, "Show every element, and strings in full");
}

std::string InspectingCommand::run(const Invocation &invocation) {
  useColour = invocation.useColour;
  Session session(invocation.target);
  Limits limits = session.limits();
  limits.depth = depth.value_or(limits.depth);
  if (showsAll) {
    limits.children = limits.values = Limits::maxValues;
    limits.stringLength = Limits::maxText;
  }
  Finder finder(session.debuggee(), invocation.frame, limits);
  std::string answer;
  try {
    answer = inspect(session, finder);
  } catch (const Error &) {
    session.checkStillThere();
    throw;
  }
  session.checkStillThere();
  return answer;
}

const Subject &onlyOne(const std::vector<Subject> &subjects) {
  if (subjects.size() != 1)
    fail("name one value: a variable, or --return, --call, --current, --address A or --object A");
  return subjects[0];
}

std::string InspectingCommand::print(llvm::function_ref<void(Json &)> json,
                                     llvm::function_ref<void(Lines &)> text) const {
  if (asJson)
    return jsonDocument(json);
  Lines lines(useColour);
  text(lines);
  return lines.take();
}

} // namespace closure
