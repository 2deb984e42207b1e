// The category `closure`, which holds every formatter, and the types that they apply to.
#pragma once

#include <lldb/API/SBDebugger.h>

namespace closure {

/// Categories are shared by all of a process's debuggers, so only the first call does anything.
void addSummaries(lldb::SBDebugger &debugger);

/// `module` is the Python module whose providers forward to formatters/children.h.
void addChildren(lldb::SBDebugger &debugger, const char *module);

} // namespace closure
