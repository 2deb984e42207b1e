#include "swift/library_objects.h"

#include "swift/runtime.h"

namespace closure::swift {
namespace {

/// The innermost function of the program's own that the task will go on with.
std::optional<Function> resumedFunction(Runtime &runtime, Address task) {
  constexpr uint64_t resumeOffset = 56;
  constexpr unsigned maxFrames = 64;
  // A task holds a function and a context. Each context holds its caller's context and function.
  Address function = runtime.memory.word(task + resumeOffset);
  Address context = runtime.memory.word(task + resumeOffset + wordSize);
  for (unsigned frame = 0; frame < maxFrames && context != 0; ++frame) {
    if (const Code *code = tryCodeAt(runtime, function); code && code->function.line != 0)
      return code->function;
    function = runtime.memory.word(context + wordSize);
    context = runtime.memory.word(context);
  }
  return std::nullopt;
}

/// A source points to a record of its handlers, which points back with the bits inverted. Each
/// handler is a continuation, whose context is the block.
void traceSourceHandlers(Memory &memory, Address slot, Tracer &tracer) {
  constexpr uint64_t sourceSize = 128;
  constexpr uint64_t ownerOffset = 8;
  constexpr uint64_t continuationContextOffset = 40;
  Address source = tracer.word(slot);
  if (!tracer.owns(source))
    return;
  for (Address field = source; field < source + sourceSize; field += wordSize) {
    AddressRange record = tracer.allocationAt(tracer.word(field));
    if (record.size() == 0 || memory.word(record.begin + ownerOffset) != ~source ||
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

void describeTask(Runtime &runtime, ObjectKind &kind) {
  kind.type = "Task";
  kind.references.isPartial = true;
  kind.describeAsRoot = [&runtime](Address task) {
    std::optional<Function> function =
        attempt([&] { return resumedFunction(runtime, task); }).value_or(std::nullopt);
    return function ? format("Task in {0} at {1}", function->name, function->location())
                    : "Task " + hex(task);
  };
}

void addLibraryReferences(Runtime &runtime, const ClassLayout &layout, References &references) {
  bool isSource = llvm::any_of(layout.lineage, [](TypeRef type) {
    return type->id.nominal->module == "Dispatch" && type->name() == "DispatchSource";
  });
  for (References::Entry &entry : references.entries)
    if (isSource && entry.name == "__wrapped")
      entry = {entry.offset, References::Kind::Custom, "handler", nullptr,
               [&runtime](Address slot, Tracer &tracer) {
                 traceSourceHandlers(runtime.memory, slot, tracer);
               }};
}

} // namespace closure::swift
