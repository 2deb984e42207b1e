#include "commands/commands.h"

#include "core/text.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>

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
      result.AppendMessage(info.run(invocation, std::move(arguments)).c_str());
      result.SetStatus(lldb::eReturnStatusSuccessFinishResult);
      return true;
    } catch (const std::exception &error) {
      result.SetError(printable(error.what()).c_str());
      return false;
    }
  }

private:
  const CommandInfo &info;
};

std::string longHelp(const CommandInfo &info) {
  Options options(info.name);
  info.make()->declare(options);
  return "\n" + options.describe() + "\nExample:\n\n" + info.example;
}

} // namespace

llvm::ArrayRef<const CommandInfo *> allCommands() {
  static constexpr std::array commands{&showCommand,  &memoryCommand, &typeCommand,
                                       &listCommand,  &cyclesCommand, &whyCommand,
                                       &checkCommand, &graphCommand,  &setupCommand};
  return commands;
}

void addCommands(lldb::SBDebugger &debugger) {
  lldb::SBCommand group = debugger.GetCommandInterpreter().AddMultiwordCommand(
      "closure", "Show what a closure is: its code, its captures, and what keeps it alive.");
  if (!group.IsValid())
    return;
  // LLDB owns each command.
  for (const CommandInfo *info : allCommands())
    group.AddCommand(info->name, new LldbCommand(*info), info->summary, info->syntax, "")
        .SetHelpLong(longHelp(*info).c_str());
}

} // namespace closure
