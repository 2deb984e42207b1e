// Blocks, their cells and Objective-C objects, as the heap commands see them.
#pragma once

#include "blocks/literal.h"
#include "cxx/runtime.h"

#include <deque>

namespace closure::blocks {

class HeapObjects {
public:
  explicit HeapObjects(cxx::Runtime &runtime) : runtime(runtime) {}

  const ObjectKind *kindOf(Address address, ScannedMemory &scanned);

private:
  const ObjectKind *readKind(Address address);
  void describeBlock(const Block &block, ObjectKind &kind);
  void addCell(const cxx::Field &capture, const cxx::Field &variable, bool isApples,
               ObjectKind &kind);

  cxx::Runtime &runtime;
  /// By the first word, and for a block by its function too.
  std::map<std::pair<Address, Address>, const ObjectKind *> known;
  llvm::DenseMap<Address, bool> blockClasses;
  std::deque<ObjectKind> kinds;
  std::deque<Site> sites;
};

} // namespace closure::blocks
