#include "swift/toolchain.h"

#include "core/error.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace closure::swift {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::path::parent_path;

std::optional<std::string> demanglerUnder(llvm::StringRef folder) {
  for (const char *inner : {"/", "/lib/", "/usr/lib/"})
    if (std::string path = (folder + inner + "libswiftDemangle.so").str();
        fs::is_regular_file(path))
      return path;
  return std::nullopt;
}

/// A version manager puts a stand-in on PATH, and only that knows where the toolchain is.
std::optional<std::string> askCompiler(llvm::StringRef compiler) {
  constexpr unsigned patienceInSeconds = 5;
  llvm::SmallString<128> output;
  if (fs::createTemporaryFile("lldb-closure", "json", output))
    return std::nullopt;
  llvm::FileRemover remover(output);
  llvm::sys::ExecuteAndWait(compiler, {compiler, "-print-target-info"}, std::nullopt,
                            {"", output.str(), ""}, patienceInSeconds);
  auto text = llvm::MemoryBuffer::getFile(output);
  auto info = llvm::expectedToStdOptional(llvm::json::parse(text ? (*text)->getBuffer() : ""));
  const llvm::json::Object *root = info ? info->getAsObject() : nullptr;
  const llvm::json::Object *paths = root ? root->getObject("paths") : nullptr;
  auto resources = paths ? paths->getString("runtimeResourcePath") : std::nullopt;
  return resources ? demanglerUnder(parent_path(*resources)) : std::nullopt;
}

std::optional<std::string> besideCompiler() {
  llvm::ErrorOr<std::string> compiler = llvm::sys::findProgramByName("swiftc");
  llvm::SmallString<128> real;
  if (!compiler || !llvm::sys::path::is_absolute(*compiler) || fs::real_path(*compiler, real))
    return std::nullopt;
  std::optional<std::string> path = demanglerUnder(parent_path(parent_path(real)));
  return path ? path : askCompiler(*compiler);
}

} // namespace

std::string findDemangler(const std::string &lldbFolder) {
  std::string chosen = llvm::sys::Process::GetEnv(toolchainVariable).value_or("");
  if (!chosen.empty()) {
    if (auto path = fs::is_regular_file(chosen) ? chosen : demanglerUnder(chosen))
      return *path;
    fail("{0} is '{1}', where there is no libswiftDemangle.so. Set it to the folder of a Swift "
         "toolchain",
         toolchainVariable, chosen);
  }
  if (std::optional<std::string> path = demanglerUnder(lldbFolder))
    return *path;
  if (std::optional<std::string> path = besideCompiler())
    return *path;
  fail("no Swift toolchain was found, and Swift's names cannot be read without its demangler. Put "
       "swiftc on PATH, or set {0} to a toolchain's folder, then start LLDB again",
       toolchainVariable);
}

} // namespace closure::swift
