// Which closures are alive.
#pragma once

#include "heap/graph.h"

#include <llvm/ADT/StringRef.h>

namespace closure::heap {

using SourceKey = std::tuple<std::string, uint32_t, std::string>;

/// A generic closure has one site for each specialisation, and they are one line to a person.
/// Swift numbers its closures, so two of those on one line are two.
SourceKey keyOf(const Function &function);

/// `Socket.swift:12`. The file may have any number of its folders in front.
struct SourceLine {
  std::string file;
  uint32_t line = 0;
  /// In place of those, for a closure whose line the optimiser has lost: `closure #1 in main()`.
  std::string name;

  /// Throws if the text is not of that form.
  static SourceLine parse(llvm::StringRef text);
  bool matches(const Function &function) const;
};

Census censusOf(const Graph &graph);
/// With `at`, only the closures of that line, and up to `maxInstances` of them one by one.
Census takeCensus(AddressSpace &space, const std::optional<SourceLine> &at, uint64_t maxInstances);

/// Sets each group's change, and adds the groups that have gone.
void compareWith(Census &census, const std::vector<Group> &previous);

} // namespace closure::heap
