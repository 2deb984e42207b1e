#include "host/ended_threads.h"

#include "heap/glibc.h"

namespace closure {
namespace {

/// A thread's descriptor lies in the last page of its stack. Somewhere in it are the mapping's
/// start, its size and the size of its guard.
std::optional<AddressRange> stackOf(Memory &memory, AddressRange descriptor) {
  uint64_t top = alignUp(descriptor.end, heap::pageSize);
  for (Address field = descriptor.begin; field + (3 * wordSize) <= descriptor.end;
       field += wordSize)
    if (auto [start, size, guard] = memory.read<std::array<uint64_t, 3>>(field);
        start != 0 && start < descriptor.begin && start + size == top && guard < size &&
        (start | guard) % heap::pageSize == 0)
      return AddressRange{start + guard, descriptor.begin};
  return std::nullopt;
}

void addEndedStacks(Program &program, Image &libc, std::vector<AddressRange> &stacks) {
  Memory &memory = program.memory;
  auto addressOf = [&](const char *name) {
    std::optional<Symbol> symbol = libc.module().symbols().exported(name);
    if (!symbol)
      fail("this glibc has no {0}", name);
    return libc.toProcess(symbol->address);
  };
  // For debuggers, glibc publishes the width, the count and the offset of some private fields.
  auto offsetOf = [&](const char *name) {
    return program.constant<std::array<uint32_t, 3>>(addressOf(name))[2];
  };
  Address loader = memory.word(addressOf("__nptl_rtld_global"));
  Address inUse = loader + offsetOf("_thread_db_rtld_global__dl_stack_used");
  // The list of spare stacks follows that of the program's own.
  Address spare = loader + offsetOf("_thread_db_rtld_global__dl_stack_user") + (2 * wordSize);
  uint64_t linkOffset = offsetOf("_thread_db_pthread_list");
  uint64_t idOffset = offsetOf("_thread_db_pthread_tid");
  uint64_t size = program.constant<uint32_t>(addressOf("_thread_db_sizeof_pthread"));
  for (Address head : {inUse, spare}) {
    // No ring but one through the head passes the test of each link's way back.
    for (Address previous = head, link = memory.word(head);
         link != head && memory.word(link + wordSize) == previous;
         previous = std::exchange(link, memory.word(link))) {
      // A descriptor starts with its own address. The kernel clears its ID when the thread ends.
      Address thread = link - linkOffset;
      if (memory.word(thread) == thread && memory.read<int32_t>(thread + idOffset) <= 0)
        if (std::optional<AddressRange> stack = stackOf(memory, {thread, thread + size}))
          stacks.push_back(*stack);
    }
  }
}

} // namespace

std::vector<AddressRange> stacksOfEndedThreads(Program &program) {
  std::vector<AddressRange> stacks;
  for (Image &image : program.images())
    if (image.name.starts_with("libc.so"))
      attempt([&] {
        addEndedStacks(program, image, stacks);
        return true;
      });
  return stacks;
}

} // namespace closure
