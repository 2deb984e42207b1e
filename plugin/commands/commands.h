// The subcommands of `closure`, one to a file, and their registration with LLDB.
#pragma once

#include "commands/command.h"

namespace closure {

extern const CommandInfo setupCommand;
extern const CommandInfo showCommand;
extern const CommandInfo memoryCommand;
extern const CommandInfo typeCommand;
extern const CommandInfo listCommand;
extern const CommandInfo cyclesCommand;
extern const CommandInfo whyCommand;
extern const CommandInfo checkCommand;
extern const CommandInfo reportCommand;
extern const CommandInfo graphCommand;
extern const CommandInfo breakCommand;
extern const CommandInfo stepCommand;
extern const CommandInfo watchCommand;

llvm::ArrayRef<const CommandInfo *> allCommands();

/// Adds `commands` under one word.
void addCommands(lldb::SBDebugger &debugger, const char *word = "closure",
                 llvm::ArrayRef<const CommandInfo *> commands = allCommands());

/// Adds the command through which watchpoints and stop hooks call back.
void addEventCommand(lldb::SBDebugger &debugger);

/// What `help` says after the summary and the syntax.
std::string longHelp(const CommandInfo &info);

} // namespace closure
