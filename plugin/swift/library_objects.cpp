#include "swift/library_objects.h"

#include "swift/runtime.h"

namespace closure::swift {
namespace {

/// A source points to a record of its handlers, which points back with the bits inverted. Each
/// handler is a continuation, whose context is the block.
void traceSourceHandlers(Address slot, Tracer &tracer) {
  constexpr uint64_t sourceSize = 128;
  constexpr uint64_t ownerOffset = 8;
  constexpr uint64_t continuationContextOffset = 40;
  Address source = tracer.word(slot);
  if (!tracer.owns(source))
    return;
  for (Address field = source; field < source + sourceSize; field += wordSize) {
    AddressRange record = tracer.allocationAt(tracer.word(field));
    if (record.size() == 0 || tracer.word(record.begin + ownerOffset) != ~source ||
        !tracer.owns(record.begin))
      continue;
    for (Address handler = record.begin; handler < record.end; handler += wordSize) {
      Address continuation = tracer.word(handler);
      Address block = continuation ? tracer.word(continuation + continuationContextOffset) : 0;
      if (tracer.allocationAt(continuation).begin == continuation && tracer.kindAt(block) &&
          tracer.owns(continuation))
        tracer.strong(continuation + continuationContextOffset, block);
    }
  }
}

} // namespace

void addLibraryReferences(const ClassLayout &layout, References &references) {
  auto inherits = [&](llvm::StringRef module, llvm::StringRef prefix) {
    return llvm::any_of(layout.lineage, [&](TypeRef type) {
      return type->id.nominal->module == module &&
             llvm::StringRef(type->name()).starts_with(prefix);
    });
  };
  // These go on past their fields, perhaps by less than the allocator's rounding.
  references.isPartial |= inherits("Foundation", "_NSCF") || inherits("Foundation", "__NSCF") ||
                          inherits("Swift", "ManagedBuffer<");
  bool isSource = inherits("Dispatch", "DispatchSource");
  for (References::Entry &entry : references.entries)
    if (isSource && entry.name == "__wrapped")
      entry = {entry.offset, References::Kind::Custom, "handler", nullptr, traceSourceHandlers};
}

} // namespace closure::swift
