// The debuggee's memory, through LLDB. This works alike for a live process, a remote one and a
// core.
#pragma once

#include "core/memory.h"

#include <lldb/API/SBProcess.h>

#include <vector>

namespace closure {

class ProcessMemory final : public Memory {
public:
  explicit ProcessMemory(const lldb::SBProcess &process) : process(process) {}

  /// Throws Interrupted if the user has pressed Ctrl-C.
  size_t readSome(Address address, std::span<uint8_t> buffer) override;
  bool isOnStack(Address address) override;

  /// Call when the process has run.
  void forgetStacks() { stacks.reset(); }

private:
  struct Stack {
    Address pointer;
    /// The mapping that it lies in, once that has been asked for.
    std::optional<AddressRange> region;
  };

  const AddressRange &regionOf(Stack &stack);

  lldb::SBProcess process;
  /// One for each thread, in order of address.
  std::optional<std::vector<Stack>> stacks;
};

/// Throws Interrupted if the user has pressed Ctrl-C.
void checkInterrupt(lldb::SBDebugger debugger);

} // namespace closure
