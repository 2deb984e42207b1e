#include "host/process_memory.h"

#include "core/error.h"
#include "host/core_file.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBFrame.h>
#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>

namespace closure {

void checkInterrupt(lldb::SBDebugger debugger) {
  if (debugger.GetCommandInterpreter().WasInterrupted())
    throw Interrupted();
}

size_t ProcessMemory::readSome(Address address, std::span<uint8_t> buffer) {
  // Asking LLDB takes longer than a local read.
  if (auto now = std::chrono::steady_clock::now(); now >= nextCheck) {
    checkInterrupt(process.GetTarget().GetDebugger());
    nextCheck = now + std::chrono::milliseconds(1);
  }
  size_t count = readBulk(address, buffer);
  if (count < buffer.size() && files)
    count += readOmittedConstants(process, *files, address + count, buffer.subspan(count));
  return count;
}

size_t ProcessMemory::readBulk(Address address, std::span<uint8_t> buffer) {
  if (local)
    return local->read(address, buffer);
  lldb::SBError error;
  return buffer.empty() ? 0 : process.ReadMemory(address, buffer.data(), buffer.size(), error);
}

std::string ProcessMemory::whyUnreadable(Address address) {
  return coreLacks(process, address) ? "is missing from the core, which may have been cut short"
                                     : Memory::whyUnreadable(address);
}

const AddressRange &ProcessMemory::regionOf(Stack &stack) {
  // The debug server is many times slower, since it has the kernel count every mapping's pages.
  if (!stack.region && local)
    for (const AddressRange &mapping : local->mappings())
      for (auto each = std::ranges::lower_bound(*stacks, mapping.begin, {}, &Stack::pointer);
           each != stacks->end() && mapping.contains(each->pointer); ++each)
        each->region = mapping;
  if (!stack.region) {
    lldb::SBMemoryRegionInfo info;
    bool isKnown = process.GetMemoryRegionInfo(stack.pointer, info).Success();
    stack.region =
        isKnown ? AddressRange{info.GetRegionBase(), info.GetRegionEnd()} : AddressRange();
  }
  return *stack.region;
}

std::optional<Address> ProcessMemory::stackPointerFor(Address address) {
  if (!stacks) {
    stacks.emplace();
    for (uint32_t index = 0, count = process.GetNumThreads(); index < count; ++index)
      stacks->push_back({process.GetThreadAtIndex(index).GetFrameAtIndex(0).GetSP()});
    std::ranges::sort(*stacks, {}, &Stack::pointer);
  }
  // Asking for a mapping takes long, so only the stacks on either side are asked, if near.
  constexpr uint64_t largestStack = uint64_t{1} << 30;
  auto holds = [&](Stack &stack) {
    return llvm::AbsoluteDifference(stack.pointer, address) < largestStack &&
           regionOf(stack).contains(address);
  };
  auto above = std::ranges::upper_bound(*stacks, address, {}, &Stack::pointer);
  if (above != stacks->begin() && holds(above[-1]))
    return above[-1].pointer;
  return above != stacks->end() && holds(*above) ? std::optional(above->pointer) : std::nullopt;
}

} // namespace closure
