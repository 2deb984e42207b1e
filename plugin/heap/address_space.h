// What the heap commands need to know about a process, beyond what its languages do.
#pragma once

#include "core/language.h"

namespace closure::heap {

struct Mapping {
  AddressRange range;
  /// The data of a loaded file, which holds globals and no allocations.
  bool isImage = false;
  /// It is the main thread's stack or has a guard below it, so a stack in it starts at its start.
  bool isOneStack = false;
};

struct ThreadState {
  uint32_t number = 0;
  Address stackPointer = 0;
};

/// Where a path begins.
struct Root {
  /// `global`, `stack`, `register`, `task` or `memory`.
  std::string kind;
  std::string name;
  /// The frame, thread or file that it is in, where the name does not say.
  std::string place;
};

struct RootVariable {
  Root root;
  Slot slot;
};

struct RootRegister {
  Root root;
  uint64_t value = 0;
  /// Calls preserve it, so it is seldom stale.
  bool isPreserved = false;
};

class AddressSpace {
public:
  virtual ~AddressSpace() = default;

  /// The writable memory, in order of address.
  virtual std::vector<Mapping> mappings() = 0;
  /// The loaded files, in order of address.
  virtual std::vector<AddressRange> images() = 0;
  virtual std::vector<ThreadState> threads() = 0;
  /// The stacks of threads that have ended, where they are still mapped.
  virtual std::span<const AddressRange> endedStacks() { return {}; }

  virtual Memory &memory() = 0;
  /// Uncached. Returns how much of the buffer was filled.
  virtual size_t readBulk(Address address, std::span<uint8_t> buffer) = 0;
  /// Whether other threads may call `readBulk`. They call nothing else.
  virtual bool allowsThreads() = 0;

  virtual std::vector<Language *> languages() = 0;
  /// The initialised variables of every frame that has debug information.
  virtual std::vector<RootVariable> frameVariables() = 0;
  /// The global of a known type that `address` lies in. Libraries have thousands of words that
  /// only point to files, so such a word is looked up in the program's own images alone.
  virtual std::optional<RootVariable> globalAt(Address address, bool pointsOutOfFiles) = 0;
  virtual std::vector<RootRegister> registers() = 0;
  /// Names a word that is in no allocation and no known variable.
  virtual Root rootAt(Address address) = 0;

  /// Reasons, known beforehand, why some of the heap cannot be seen.
  virtual std::vector<std::string> gaps() = 0;
  /// Called often during long work. Throws Interrupted after Ctrl-C.
  virtual void progress(const char *task, uint64_t done, uint64_t total) = 0;
  /// For a step that takes only nanoseconds.
  void tick(const char *task, uint64_t done, uint64_t total) {
    constexpr uint32_t interval = 1 << 14;
    if (++ticks % interval == 0)
      progress(task, done, total);
  }

private:
  uint32_t ticks = 0;
};

/// How much an answer is worth. No finding means nothing unless this has no gaps.
struct Coverage {
  uint64_t bytes = 0;
  uint64_t allocations = 0;
  /// Allocations whose type is not known. No cycle through one of them is found.
  uint64_t untyped = 0;
  /// What could not be read or understood, a sentence each.
  std::vector<std::string> gaps;

  void addGap(std::string gap);
};

} // namespace closure::heap
