#include "host/dead_captures.h"

#include "heap/glibc.h"

namespace closure {

heap::Fate fateOf(Debuggee &debuggee, Address address, const Closure &) {
  if (std::optional<Address> stackPointer = debuggee.uncached.stackPointerFor(address))
    return address < *stackPointer - abi::redZone ? heap::Fate::FrameReturned : heap::Fate::Alive;
  return !debuggee.program.imageAt(address) && heap::looksFreed(debuggee.memory, address) ? heap::Fate::Freed : heap::Fate::Alive;
}

void markDeadCaptures(Debuggee &debuggee, Value &value) {
  if (value.closure)
    heap::markDeadCaptures(value, [&](Address address, const Closure &closure) { return fateOf(debuggee, address, closure); });
  for (Value &child : value.children)
    markDeadCaptures(debuggee, child);
}

} // namespace closure
