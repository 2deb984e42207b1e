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
extern const CommandInfo graphCommand;

llvm::ArrayRef<const CommandInfo *> allCommands();

/// Does nothing if the debugger has them already.
void addCommands(lldb::SBDebugger &debugger);

} // namespace closure
