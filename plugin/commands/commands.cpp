#include "commands/commands.h"

#include "core/text.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <llvm/Support/BuryPointer.h>

namespace closure {
namespace {

class LldbCommand final : public lldb::SBCommandPluginInterface {
public:
  explicit LldbCommand(const CommandInfo &info) : info(info) {}

  bool DoExecute(lldb::SBDebugger debugger, char **argv,
                 lldb::SBCommandReturnObject &result) override {
    try {
      std::vector<std::string> arguments;
      for (; argv && *argv; ++argv)
        arguments.emplace_back(*argv);
      Invocation invocation = Invocation::selectedIn(debugger);
      invocation.useColour = debugger.GetUseColor();
      if (std::string text = info.run(invocation, std::move(arguments)); !text.empty())
        result.AppendMessage(text.c_str());
      result.SetStatus(invocation.hasResumed ? lldb::eReturnStatusSuccessContinuingNoResult
                                             : lldb::eReturnStatusSuccessFinishResult);
      return true;
    } catch (const std::exception &error) {
      result.SetError(printable(error.what()).c_str());
      return false;
    }
  }

private:
  const CommandInfo &info;
};

} // namespace

std::string longHelp(const CommandInfo &info) {
  Options options(info.name);
  info.make()->declare(options);
  return "\n" + options.describe() + "\nExample:\n\n" + info.example;
}

llvm::ArrayRef<const CommandInfo *> allCommands() {
  static constexpr std::array commands{
      &showCommand, &memoryCommand, &typeCommand,   &listCommand,  &cyclesCommand,
      &whyCommand,  &checkCommand,  &reportCommand, &graphCommand, &breakCommand,
      &stepCommand, &watchCommand,  &setupCommand};
  return commands;
}

void addCommands(lldb::SBDebugger &debugger, const char *word,
                 llvm::ArrayRef<const CommandInfo *> commands) {
  lldb::SBCommand group = debugger.GetCommandInterpreter().AddMultiwordCommand(
      word, "Show what a closure is: its code, its captures, and what keeps it alive.");
  if (!group.IsValid())
    return;
  // A group can be replaced while one of its commands runs, as `closure setup` does through Python.
  // LLDB would then free that command under itself, so every group is kept for good.
  llvm::BuryPointer(std::make_unique<lldb::SBCommand>(group));
  // LLDB owns each command.
  for (const CommandInfo *info : commands)
    group.AddCommand(info->name, new LldbCommand(*info), info->summary, info->syntax, "")
        .SetHelpLong(longHelp(*info).c_str());
}

} // namespace closure
