// A block and a `__block` cell as raw words, which need no debug information.
#pragma once

#include "debuginfo/program.h"

namespace closure::blocks {

/// The flags of a block or a cell. The low bits count references.
struct Flags {
  uint32_t bits = 0;

  bool isNoEscape() const { return field<23, 1>(bits); }
  bool isOnHeap() const { return field<24, 1>(bits); }
  bool hasHelpers() const { return field<25, 1>(bits); }
  /// Set for a non-escaping block too, although that is on the stack.
  bool isGlobal() const { return field<28, 1>(bits); }
  bool returnsInMemory() const { return field<29, 1>(bits); }
  bool hasSignature() const { return field<30, 1>(bits); }

  /// Whether nothing is set but what a cell on the heap has: a count, and perhaps helpers.
  bool isHeapCell() const { return isOnHeap() && field<16, 8>(bits) == 0 && bits >> 26 == 0; }

  /// `0x43000002 (heap, copy and dispose, signature)`
  std::string describe() const;
};

/// Apple's runtime, which Swift ships, keeps a flag in the lowest bit. The older one does not.
RefCounts countsOf(Flags flags, bool isApples);

/// The name of the block class at `isa`, or empty if none is there.
llvm::StringRef blockClassAt(Program &program, Address isa);

struct BlockHeader {
  Address isa;
  Flags flags;
  uint32_t reserved;
  Address invoke;
  Address descriptor;
};

struct Block {
  BlockHeader header;
  Object object;
  /// The name of its class, such as `_NSConcreteStackBlock`, if there is a symbol for it.
  llvm::StringRef className;
  /// In Objective-C's encoding, such as `i12@?0i8`. It may be empty.
  std::string signature;
};

/// Nothing unless all of the header is what a compiler or the runtime would have written.
std::optional<Block> readBlock(Program &program, Address address);

struct CellHeader {
  Address isa;
  Address forwarding;
  Flags flags;
  uint32_t size;
};

struct Cell {
  CellHeader header;
  Object object;
  /// The variable is at the first multiple of its alignment from here.
  uint64_t headerSize = 0;
};

/// The live copy of the cell at `address`: the one that it forwards to.
std::optional<Cell> readCell(Program &program, Address address);

} // namespace closure::blocks
