// Describes how a fixture is built, and builds each description once.
#pragma once

#include "support/child.h"

#include <filesystem>
#include <string>
#include <vector>

namespace live {

struct Program {
  /// Files or folders under fixtures/ that the steps read, and that hold the markers.
  std::vector<std::string> sources;
  /// Commands that run in order in an empty folder, with no shell.
  std::vector<Arguments> steps;
  /// What to debug, relative to that folder. It runs with that folder as its working directory.
  std::string executable = "program";

  /// This program with one more step, such as {"strip", "program"}.
  Program then(Arguments step) const;
  /// This program with another built into the same folder, such as a library that it loads.
  Program with(const Program &other) const;
};

/// One run of a compiler that takes `-o`. The flags follow the sources, so they may name libraries.
Program compile(const std::string &compiler, const std::vector<std::string> &sources,
                const Arguments &flags, const std::string &output = "program");

/// The folder that holds the built program. It is kept on disk under a hash of the sources, the
/// steps and the tools' versions, and several test processes may ask for it at once.
std::filesystem::path build(const Program &program);

/// The full path of each source file, with folders expanded.
std::vector<std::filesystem::path> sourceFiles(const Program &program);

} // namespace live
