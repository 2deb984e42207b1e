#include "support/paths.h"

#include <llvm/Support/Program.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace fs = std::filesystem;

namespace live {
namespace {

std::string environmentOr(const char *name, const std::string &fallback) {
  const char *value = std::getenv(name);
  return value && *value ? value : fallback;
}

} // namespace

fs::path fixturePath(const std::string &relative) {
  return fs::path(SOURCE_DIR) / "fixtures" / relative;
}

fs::path cachePath() { return fs::path(BUILD_DIR) / "fixtures"; }

fs::path pluginPath() {
  return fs::absolute(environmentOr("LLDB_CLOSURE_PLUGIN", BUILD_DIR "/lib/liblldb_closure.so"));
}

fs::path lldbPath() { return findTool(environmentOr("LLDB", "lldb-19")); }

fs::path minidumpWriter() { return findTool(environmentOr("LLDB_FOR_MINIDUMPS", lldbPath())); }

fs::path findTool(const std::string &name) {
  auto found = llvm::sys::findProgramByName(name);
  if (!found)
    throw std::runtime_error(name + " is not on PATH. scripts/test installs what the tests need.");
  return fs::absolute(*found);
}

std::string readFile(const fs::path &path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

} // namespace live
