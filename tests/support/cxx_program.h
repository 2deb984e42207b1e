// The ways in which C, C++ and Objective-C fixtures are built.
#pragma once

#include "support/program.h"

#include <ostream>

namespace live {

/// A C++ compiler with a standard library.
enum class Toolchain : uint8_t { Gcc, Clang, ClangWithLibcxx };

std::ostream &operator<<(std::ostream &out, Toolchain toolchain);

/// Runs the rest of the test once for each toolchain.
#define EACH_TOOLCHAIN(name)                                                                       \
  const Toolchain name = GENERATE(Toolchain::Gcc, Toolchain::Clang, Toolchain::ClangWithLibcxx);   \
  CAPTURE(name)

/// Runs the rest of the test without optimisation and with it.
#define EACH_LEVEL(name)                                                                           \
  const std::string name = GENERATE("-O0", "-O2");                                                 \
  CAPTURE(name)

/// C++20, unoptimised and with debug info, unless the flags say otherwise. Sources may be headers.
Program cxxProgram(Toolchain toolchain, const std::vector<std::string> &sources,
                   const Arguments &flags = {}, const std::string &output = "program");

/// The two libraries called BlocksRuntime, which count references differently.
enum class BlocksRuntime : uint8_t { Debian, Swift };

std::ostream &operator<<(std::ostream &out, BlocksRuntime runtime);

/// C or Objective-C with blocks, unoptimised and with debug info, unless the flags say otherwise.
Program blocksProgram(const std::string &source, const Arguments &flags = {},
                      BlocksRuntime runtime = BlocksRuntime::Debian);

/// A type's name without the spaces that compilers disagree about.
std::string withoutSpaces(std::string type);

} // namespace live
