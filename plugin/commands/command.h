// What the subcommands of `closure` have in common.
#pragma once

#include "commands/options.h"
#include "render/json.h"
#include "render/lines.h"

#include <lldb/API/SBDebugger.h>

namespace closure {

/// Where a command runs. The frame may be invalid.
struct Invocation {
  lldb::SBTarget target;
  lldb::SBFrame frame;
  bool useColour = false;
  lldb::SBDebugger debugger;
  /// Set by a command that leaves the process running, which ends a list of commands.
  mutable bool hasResumed = false;

  /// The debugger's selected target, thread and frame.
  static Invocation selectedIn(lldb::SBDebugger &debugger);
};

/// One run of one command. Its members hold its options.
class Command {
public:
  virtual ~Command() = default;

  virtual void declare(Options &options) = 0;

  /// Returns the text to print. Throws an Error if it cannot answer.
  virtual std::string run(const Invocation &invocation) = 0;
};

struct CommandInfo {
  const char *name;
  const char *summary;
  const char *syntax;
  /// A transcript, for `help`.
  const char *example;
  std::unique_ptr<Command> (*make)();

  std::string run(const Invocation &invocation, std::vector<std::string> arguments) const;
};

template <class Concrete> std::unique_ptr<Command> makeCommand() {
  return std::make_unique<Concrete>();
}

/// Throws unless exactly one WHAT was given.
const Subject &onlyOne(const std::vector<Subject> &subjects);

/// A command that looks at WHAT, and prints text or JSON.
class InspectingCommand : public Command {
public:
  void declare(Options &options) override;
  std::string run(const Invocation &invocation) final;

protected:
  virtual std::string inspect(Session &session, Finder &finder) = 0;

  const Subject &onlySubject() const { return onlyOne(subjects); }

  /// Runs the one of the two that was asked for.
  std::string print(llvm::function_ref<void(Json &)> json,
                    llvm::function_ref<void(Lines &)> text) const;

  void declareJson(Options &options);

  /// Adds --depth and --show-all-children.
  void declareLimits(Options &options);

  std::vector<Subject> subjects;

private:
  bool asJson = false;
  bool useColour = false;
  bool showsAll = false;
  std::optional<uint32_t> depth;
};

} // namespace closure
