// Which closures are alive.
#pragma once

#include "heap/results.h"

#include <llvm/ADT/StringRef.h>

namespace closure::heap {

/// `Socket.swift:12`. The file may have any number of its folders in front.
struct SourceLine {
  std::string file;
  uint32_t line = 0;

  /// Throws if the text is not of that form.
  static SourceLine parse(llvm::StringRef text);
  bool matches(const Function &function) const;
};

/// With `at`, only the closures of that line, and up to `maxInstances` of them one by one.
Census takeCensus(AddressSpace &space, const std::optional<SourceLine> &at, uint64_t maxInstances);

/// Sets each group's change, and adds the groups that have gone.
void compareWith(Census &census, const std::vector<Group> &previous);

} // namespace closure::heap
