// The function that `plugin load` calls.
#include "commands/commands.h"
#include "formatters/category.h"

#include <dlfcn.h>

namespace lldb {

// NOLINTNEXTLINE(misc-use-internal-linkage): LLDB finds it by name.
__attribute__((visibility("default"))) bool PluginInitialize(SBDebugger debugger) {
  // Under `import lldb` in plain Python, liblldb is not in the global scope, and the first SB call
  // would end the process. Our caller is that library, so it can be put there before any call.
  if (Dl_info caller{}; dladdr(__builtin_return_address(0), &caller))
    dlopen(caller.dli_fname, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD);
  try {
    closure::addCommands(debugger);
    closure::addEventCommand(debugger);
    closure::addSummaries(debugger);
    return true;
  } catch (const std::exception &) {
    return false;
  }
}

} // namespace lldb
