// Where each thread keeps a file's thread-local variables, found without running anything.
#pragma once

#include "debuginfo/source_language.h"

namespace closure {

/// A file's variables lie together, in one block for each thread.
class ThreadLocals {
public:
  ThreadLocals(Program &program, Languages &languages, Image &image);

  /// Those of the thread with this thread pointer. There are none unless the block's place is
  /// certain, which it is not for most libraries that `dlopen` has loaded.
  std::vector<Slot> of(Address threadPointer) const;

  bool isEmpty() const { return variables.empty(); }

private:
  struct Variable {
    std::string name;
    const Type *type;
    uint64_t offset;
  };

  std::optional<Address> blockOf(Address threadPointer) const;

  Memory &memory;
  bool isExecutable;
  std::vector<Variable> variables;
  /// Of a library's block, below the thread pointer.
  std::optional<uint64_t> distance;
  /// As far as the variables go.
  uint64_t size = 0;
};

} // namespace closure
