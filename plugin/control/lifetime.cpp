#include "control/lifetime.h"

#include "heap/glibc.h"
#include "host/lldb_frame.h"
#include "swift/metadata.h"

#include <lldb/API/SBBreakpointLocation.h>
#include <lldb/API/SBModule.h>
#include <lldb/API/SBSymbol.h>
#include <lldb/API/SBSymbolContextList.h>

namespace closure::control {
namespace {

using OnEnd = std::function<void(const std::string &)>;

/// The first instruction of each function with this symbol, where the arguments are in registers.
std::vector<Address> entriesOf(Program &program, llvm::StringRef name) {
  std::vector<Address> entries;
  for (Image &image : program.images())
    if (auto symbol = image.isUsable() ? image.module().symbols().named(name) : std::nullopt;
        symbol && image.module().isCode(symbol->address))
      entries.push_back(image.toProcess(symbol->address));
  return entries;
}

/// The runtime calls the function two words in front of the metadata after the last release.
std::optional<Address> swiftDestructorOf(Program &program, const Object &object) {
  using swift::MetadataKind;
  if (!object.metadata || program.memory.tryRead<Address>(object.address) != object.metadata)
    return std::nullopt;
  std::optional<MetadataKind> kind = program.memory.tryRead<MetadataKind>(*object.metadata);
  std::optional<Address> destructor =
      program.memory.tryRead<Address>(*object.metadata - (2 * wordSize));
  bool isSwifts = kind == MetadataKind::Class || kind == MetadataKind::Local ||
                  kind == MetadataKind::GenericBox;
  return isSwifts && destructor && program.isCode(*destructor) ? destructor : std::nullopt;
}

/// Only glibc says how long an allocation is. With another allocator, its start must be known.
bool isInAllocation(lldb::SBThread &thread, Memory &process, bool isGlibc,
                    const GuardedMemory &memory) {
  constexpr uint64_t largestAllocation = uint64_t{1} << 32;
  Address start = registerOf(thread, abi::firstArgument);
  if (start == memory.address || (memory.owner && start == memory.owner->address))
    return true;
  if (!isGlibc || start < leastValidPointer || memory.address - start > largestAllocation)
    return false;
  auto header = process.tryRead<heap::ChunkHeader>(start - wordSize);
  return header && memory.address - start + wordSize < header->size();
}

Guard guardAllocation(Errand &errand, Debuggee &debuggee, const GuardedMemory &memory,
                      const OnEnd &onEnd) {
  Program &program = debuggee.program;
  // The dynamic linker binds every call to the first definition.
  std::vector<Address> entries = entriesOf(program, "free");
  if (!memory.mayTrapFree || entries.empty())
    return Guard::None;
  bool isGlibc = llvm::is_contained(entriesOf(program, "__libc_free"), entries[0]);
  errand.trap(entries[0], [=, process = debuggee.uncached](lldb::SBThread &thread) mutable {
    if (isInAllocation(thread, process, isGlibc, memory))
      onEnd("was freed");
    return false;
  });
  return Guard::Allocator;
}

/// `top` is the frame's canonical address, where the stack pointer is once it has returned.
void trapFrameEnd(Errand &errand, Program &program, lldb::tid_t thread, Address top,
                  const OnEnd &onEnd) {
  auto trap = [&](Address address, uint64_t pushed, const char *how) {
    errand
        .trap(address,
              [=](lldb::SBThread &hit) {
                if (registerOf(hit, abi::stackPointer) + pushed >= top)
                  onEnd(how);
                return false;
              })
        .SetThreadID(thread);
  };
  if (Address caller = program.memory.word(top - wordSize); program.isCode(caller))
    trap(caller, 0, "was on the stack of a function that has returned");
  for (Address entry : entriesOf(program, "__cxa_begin_catch"))
    trap(entry, wordSize, "was on the stack of a function that an exception has left");
}

Guard guardFrame(Errand &errand, Debuggee &debuggee, Address address, const OnEnd &onEnd) {
  lldb::SBThread owner;
  uint64_t nearest = UINT64_MAX;
  for (uint32_t index = 0; index < debuggee.process.GetNumThreads(); ++index) {
    lldb::SBThread thread = debuggee.process.GetThreadAtIndex(index);
    if (uint64_t above = address + abi::redZone - registerOf(thread, abi::stackPointer);
        above < nearest) {
      nearest = above;
      owner = thread;
    }
  }
  constexpr uint32_t maxFrames = 10'000;
  for (uint32_t index = 0; index < maxFrames; ++index) {
    lldb::SBFrame frame = owner.GetFrameAtIndex(index);
    if (!frame.IsValid() || !debuggee.memory.isOnStack(frame.GetCFA()))
      break;
    if (frame.GetCFA() > address) {
      trapFrameEnd(errand, debuggee.program, owner.GetThreadID(), frame.GetCFA(), onEnd);
      return Guard::Frame;
    }
  }
  return Guard::None;
}

/// Copying a block moves its `__block` variables to the heap, and leaves the old cell unused.
void trapCellMove(Errand &errand, Program &program, Address cell, const OnEnd &onEnd) {
  for (Address entry : entriesOf(program, "_Block_object_assign"))
    errand.trap(entry, [=](lldb::SBThread &thread) {
      if (registerOf(thread, abi::secondArgument) == cell)
        onEnd("is moving to the heap, because its block is being copied");
      return false;
    });
}

} // namespace

uint64_t registerOf(lldb::SBThread &thread, Register reg) {
  return LldbFrame(thread.GetFrameAtIndex(0)).word(reg);
}

Guard guard(Errand &errand, Debuggee &debuggee, const GuardedMemory &memory, const OnEnd &onEnd) {
  Program &program = debuggee.program;
  const std::optional<Object> &owner = memory.owner;
  Storage storage = program.storageOf(memory.address);
  if (storage == Storage::Static)
    return Guard::NotNeeded;
  if (storage == Storage::Stack) {
    if (owner && owner->kind == "box" && !owner->metadata)
      trapCellMove(errand, program, owner->address, onEnd);
    return guardFrame(errand, debuggee, memory.address, onEnd);
  }
  // An async function's locals are in its task's memory, which is used again without a `free`.
  if (owner && owner->storage == Storage::Stack)
    return Guard::None;
  std::optional<Address> destructor = owner ? swiftDestructorOf(program, *owner) : std::nullopt;
  if (!destructor)
    return guardAllocation(errand, debuggee, memory, onEnd);
  errand.trap(*destructor, [=, object = owner->address](lldb::SBThread &thread) {
    if (registerOf(thread, abi::swiftContext) == object)
      onEnd("was freed");
    return false;
  });
  return Guard::Destructor;
}

std::string caveatOf(Guard guard) {
  if (guard == Guard::Allocator)
    return "note: to notice when it is freed, each call of free() now pauses the program briefly. "
           "--no-free-check avoids that\n";
  if (guard == Guard::None)
    return "note: nothing will notice when its memory is freed and used for something else\n";
  return "";
}

} // namespace closure::control
