#include "support/cxx_program.h"

#include "support/json.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace live {
namespace {

/// Headers are no input of the compiler, but they hold markers and their edits call for a rebuild.
Program compileWithHeaders(const std::string &compiler, const std::vector<std::string> &sources,
                           const Arguments &flags, const std::string &output) {
  std::vector<std::string> units = sources;
  std::erase_if(units, [](const std::string &source) { return source.ends_with(".h"); });
  Program program = compile(compiler, units, flags, output);
  program.sources = sources;
  program.sources.emplace_back("support.h");
  return program;
}

const std::string &swiftLibraries() {
  static const std::string folder =
      Json::parse(runTool({"swiftc", "-print-target-info"}, "."))["paths"]["runtimeLibraryPaths"]
          .at(0)
          .text();
  return folder;
}

/// Where GCC keeps the headers of its Objective-C runtime.
const std::string &gccHeaders() {
  static const std::string folder =
      llvm::StringRef(runTool({"gcc", "-print-file-name=include"}, ".")).trim().str();
  return folder;
}

} // namespace

std::ostream &operator<<(std::ostream &out, Toolchain toolchain) {
  return out << (toolchain == Toolchain::Gcc ? "g++" : "clang++")
             << (toolchain == Toolchain::ClangWithLibcxx ? " with libc++" : " with libstdc++");
}

Program cxxProgram(Toolchain toolchain, const std::vector<std::string> &sources,
                   const Arguments &flags, const std::string &output) {
  Arguments all{"-std=c++20", "-g", "-w"};
  if (toolchain == Toolchain::ClangWithLibcxx)
    all.emplace_back("-stdlib=libc++");
  llvm::append_range(all, flags);
  return compileWithHeaders(toolchain == Toolchain::Gcc ? "g++" : "clang++-19", sources, all,
                            output);
}

std::ostream &operator<<(std::ostream &out, BlocksRuntime runtime) {
  return out << (runtime == BlocksRuntime::Swift ? "Swift's runtime" : "Debian's runtime");
}

Program blocksProgram(const std::string &source, const Arguments &flags, BlocksRuntime runtime) {
  Arguments all{"-g", "-w", "-fblocks"};
  if (runtime == BlocksRuntime::Swift)
    all.insert(all.end(), {"-L" + swiftLibraries(), "-Wl,-rpath," + swiftLibraries()});
  if (source.ends_with(".m"))
    all.insert(all.end(), {"-fobjc-runtime=gcc", "-idirafter", gccHeaders(), "-lobjc"});
  all.emplace_back("-lBlocksRuntime");
  llvm::append_range(all, flags);
  return compileWithHeaders("clang-19", {source}, all, "program");
}

std::string withoutSpaces(std::string type) {
  std::erase(type, ' ');
  return type;
}

} // namespace live
