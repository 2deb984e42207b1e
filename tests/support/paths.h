// Where the live tests find their inputs and keep their outputs.
#pragma once

#include <filesystem>
#include <string>

namespace live {

/// A file or folder under fixtures/.
std::filesystem::path fixturePath(const std::string &relative);
/// Compiled fixtures and other files that tests make. It is safe to delete between runs.
std::filesystem::path cachePath();
/// $LLDB_CLOSURE_PLUGIN, else the plugin of this build.
std::filesystem::path pluginPath();
/// $LLDB, else lldb-19.
std::filesystem::path lldbPath();
/// $LLDB_FOR_MINIDUMPS, else that same LLDB. LLDB 14 cannot write a full one.
std::filesystem::path minidumpWriter();
/// The file that a shell would run for `name`. Throws if there is none.
std::filesystem::path findTool(const std::string &name);

/// The whole of a file, or nothing if it does not exist.
std::string readFile(const std::filesystem::path &path);

} // namespace live
