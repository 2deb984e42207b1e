#include "host/unowned_objects.h"

#include "cxx/smart_pointers.h"
#include "heap/glibc.h"
#include "host/roots.h"

#include <lldb/API/SBThread.h>

namespace closure {

// The control block starts the allocation.
bool isInUnownedObject(Debuggee &debuggee, Address address) {
  constexpr uint64_t farthestBlock = 4096;
  Memory &memory = debuggee.memory;
  for (Address start = address / 16 * 16; address - start <= farthestBlock; start -= 16) {
    heap::ChunkHeader header{memory.word(start - wordSize)};
    if (!header.isPlausible(UINT32_MAX) || address - start >= header.size() ||
        !debuggee.program.imageAt(memory.word(start)))
      continue;
    std::optional<cxx::ControlBlock> block = cxx::controlBlockAt(debuggee.cxx, start);
    if (!block)
      continue;
    // libc++ leaves a block's words as they are, to be found in whatever reuses its memory.
    constexpr uint64_t mostRounding = 64;
    return block->isInPlace && block->pointee && block->counts.strong == 0 &&
           address - block->object < block->pointee->extent().size &&
           header.size() - block->type->extent().size <= mostRounding &&
           heap::fitsNeighbours(memory, start);
  }
  return false;
}

bool mayBeReleasing(lldb::SBProcess &process) {
  constexpr std::array releasers{"_M_release",       "_M_dispose",      "__release_shared",
                                 "__on_zero_shared", "sp_counted_base", "sp_counted_impl"};
  for (uint32_t index = 0, count = process.GetNumThreads(); index < count; ++index) {
    lldb::SBThread thread = process.GetThreadAtIndex(index);
    std::vector<lldb::SBFrame> frames = framesOf(thread);
    if (frames.size() == Roots::maxFrames)
      return true;
    for (lldb::SBFrame &frame : frames)
      if (llvm::StringRef name = frame.GetFunctionName();
          llvm::any_of(releasers, [&](const char *each) { return name.contains(each); }))
        return true;
  }
  return false;
}

} // namespace closure
