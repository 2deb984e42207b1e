// The debuggee's memory: read directly if the process is on this machine, and else through LLDB.
#pragma once

#include "core/memory.h"
#include "host/local_process.h"

#include <lldb/API/SBProcess.h>

#include <chrono>
#include <vector>

namespace closure {

class Program;

class ProcessMemory final : public Memory {
public:
  explicit ProcessMemory(const lldb::SBProcess &process)
      : process(process), local(LocalProcess::of(this->process)) {}

  /// Throws Interrupted if the user has pressed Ctrl-C.
  size_t readSome(Address address, std::span<uint8_t> buffer) override;
  bool isOnStack(Address address) override { return stackPointerFor(address).has_value(); }

  std::string whyUnreadable(Address address) override;

  /// The stack pointer of the thread whose stack the address lies in.
  std::optional<Address> stackPointerFor(Address address);
  /// For a stack pointer that that has given.
  AddressRange mappingOfStack(Address pointer) {
    return regionOf(*std::ranges::lower_bound(*stacks, pointer, {}, &Stack::pointer));
  }

  /// Any thread may call this if the process is local.
  size_t readBulk(Address address, std::span<uint8_t> buffer);
  bool isLocal() const { return local.has_value(); }
  /// LLDB learns this later.
  bool hasEnded() const { return local && local->hasEnded(); }

  /// Lets the program's files stand in for the constants that a core leaves out.
  void completeFrom(const Program &program) { files = &program; }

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
  const Program *files = nullptr;
  std::optional<LocalProcess> local;
  std::chrono::steady_clock::time_point nextCheck;
  /// One for each thread, in order of address.
  std::optional<std::vector<Stack>> stacks;
};

/// Throws Interrupted if the user has pressed Ctrl-C.
void checkInterrupt(lldb::SBDebugger debugger);

} // namespace closure
