// Finds the demangler of the user's own Swift toolchain. Nothing that a debuggee, its debug
// information or a core says has any part in the choice, since the library's code will be run.
#pragma once

#include <string>

namespace closure::swift {

/// Names a toolchain's folder, or the library itself.
constexpr const char *toolchainVariable = "LLDB_CLOSURE_SWIFT";

/// Tries the variable, then `lldbFolder`, which holds liblldb, then the `swiftc` on PATH.
/// Throws if there is none.
std::string findDemangler(const std::string &lldbFolder);

} // namespace closure::swift
