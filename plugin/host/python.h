// The Python inside LLDB, which the plugin never needs but the Python package does.
#pragma once

#include <lldb/API/SBDebugger.h>

#include <string>

namespace closure {

/// Throws an Error that says why this LLDB cannot run the Python package. Prints nothing, whereas
/// LLDB answers any use of a broken Python with a page of tracebacks.
void requirePython(lldb::SBDebugger &debugger);

/// `command script import`. Throws if that fails.
void importPython(lldb::SBDebugger &debugger, const std::string &path);

} // namespace closure
