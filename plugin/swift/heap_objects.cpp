#include "swift/heap_objects.h"

#include "swift/collection_storage.h"
#include "swift/context.h"
#include "swift/library_objects.h"
#include "swift/runtime.h"
#include "swift/tasks.h"
#include "swift/thunks.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

/// All heap metadata has its destroying function this far in front of it.
constexpr uint64_t destroyOffset = 2 * wordSize;

std::optional<uint64_t> strongCountOf(Address object, ScannedMemory &words) {
  RefCountWord word{words.word(object + wordSize)};
  if (word.hasSideTable()) {
    if (words.word(word.sideTable()) != object)
      return std::nullopt;
    word = {words.word(word.sideTable() + offsetof(SideTable, counts))};
  }
  if (word.isImmortal())
    return UINT32_MAX;
  if (field<63, 1>(word.bits) || word.rawUnowned() == 0)
    return std::nullopt;
  return word.isDeiniting() ? 0 : word.strong();
}

void describeClass(Runtime &runtime, Address address, const HeapMetadata &metadata,
                   ObjectKind &kind) {
  if (TypeRef collection = collectionStoredIn(runtime, *metadata.type)) {
    // The runtime has one kind of storage for arrays of all classes.
    kind.type = collection->name() == "[AnyObject]" ? "array of objects" : collection->name();
    listStorageReferences(*collection, kind.references);
    return;
  }
  const ClassLayout &layout = classLayoutOf(runtime, address);
  kind.type = metadata.type->name();
  // A string's text follows its fields, and is no reference.
  if (metadata.type->id.nominal->module != "Swift" || kind.type != "__StringStorage")
    kind.size = *metadata.size;
  includeFields(kind.references, layout.fields);
  kind.references.isPartial |= !layout.missing.empty() || !layout.internals.empty();
  addLibraryReferences(layout, kind.references);
}

void describeContext(Runtime &runtime, const HeapObject &context, ObjectKind &kind) {
  kind.belongsToClosure = true;
  if (context.metadata->kind == MetadataKind::GenericBox) {
    kind.size = *context.metadata->size;
    kind.references.include(
        context.metadata->type->references(),
        runtime.memory.read<LocalMetadata>(*context.object.metadata).firstOffset, "#0");
    return;
  }
  std::optional<ContextLayout> layout = attempt([&] { return contextLayoutOf(runtime, context); });
  if (!layout) {
    kind.type = "context";
    kind.references.isPartial = true;
    return;
  }
  kind.isContext = !layout->mayBeBox();
  kind.type = kind.isContext ? "context" : "";
  kind.size = layout->size.value_or(0);
  includeFields(kind.references, layout->slots);
}

void describeErrorBox(Runtime &runtime, ObjectKind &kind) {
  kind.type = "any Error";
  kind.references.addCustom([&runtime](Address box, Tracer &tracer) {
    Address metadata = tracer.word(box + headerSize);
    auto content = [&] {
      TypeRef type = typeOfMetadata(runtime, metadata);
      return std::pair(&type->references(), type->layout().alignment);
    };
    auto [references, alignment] = tracer.recall(content, metadata);
    tracer.visit(*references, box + alignUp(headerSize + (2 * wordSize), alignment));
  });
}

/// The words that tell one generic context's arguments from another's.
Runtime::KindKey genericWords(const CaptureDescriptor &descriptor, Address context,
                              ScannedMemory &scanned) {
  Runtime::KindKey words{scanned.word(context)};
  for (uint64_t index = 0; index < descriptor.bindings; ++index)
    words.push_back(scanned.word(context + headerSize + (index * wordSize)));
  return words;
}

std::string adviceFor(const Code &code, const std::string &capture, std::optional<Mode> mode) {
  if (code.isBoundMethod())
    return "use { [weak self] in self?.method() } for the method that is passed";
  if (capture.starts_with("#"))
    return "capture the object weakly";
  if (mode == Mode::Strong)
    return format("[weak {0}]", capture);
  if (mode == Mode::Box)
    return format("clear `{0}` when it is done with, which releases the closure", capture);
  return format("do not capture `{0}`, but [weak] the object in it", capture);
}

/// Null for a thunk.
const Site *siteAt(Runtime &runtime, Address function) {
  return cached(runtime.sites, function,
                [&]() -> std::unique_ptr<Site> {
                  const Code &code = codeAt(runtime, function);
                  if (code.isThunk)
                    return nullptr;
                  // Nobody who debugs a program can change a capture in one of Swift's libraries.
                  if (code.isInToolchain())
                    return std::make_unique<Site>(Site{code.function});
                  return std::make_unique<Site>(
                      Site{code.function, std::bind_front(adviceFor, std::cref(code))});
                })
      .get();
}

bool startsLongChain(Runtime &runtime, Address slot, Tracer &tracer) {
  for (uint64_t length = 0; length < Closure::longChain; ++length) {
    Address function = tracer.word(slot);
    auto isPlainThunk = [&] {
      const Code &code = codeAt(runtime, function);
      return code.isThunk && !code.hasLeadingWords;
    };
    if (!tracer.recall(isPlainThunk, function))
      return false;
    slot = tracer.word(slot + wordSize) + headerSize;
  }
  return true;
}

} // namespace

void includeFields(References &references, const std::vector<Field> &fields) {
  for (const Field &member : fields) {
    if (member.offset)
      references.include(member.type->references(), *member.offset, member.name);
    else
      references.isPartial = true;
  }
}

bool mayBeMetadataInFile(Program &program, Address metadata) {
  return metadata % wordSize == 0 &&
         program.memory.tryRead<Address>(metadata - destroyOffset).value_or(0) >= leastValidPointer;
}

bool mayBeMetadataMadeAtRunTime(const Program &program, Address metadata, ScannedMemory &scanned) {
  Address destroy = scanned.word(metadata - destroyOffset);
  return destroy >= leastValidPointer &&
         scanned.allocationAt(metadata).begin <= metadata - destroyOffset &&
         program.imageAt(destroy) &&
         scanned.recall([&] { return attempt([&] { return program.isCode(destroy); }) == true; },
                        destroy);
}

const ObjectKind *kindOfObject(Runtime &runtime, Address address, ScannedMemory &scanned) {
  Address first = scanned.word(address);
  HeapObject object{{.address = address, .metadata = first}, &heapMetadataAt(runtime, first)};
  const HeapMetadata &metadata = *object.metadata;
  Runtime::KindKey key{first};
  decltype(ObjectKind::variety) variety;
  if (metadata.kind == MetadataKind::Task)
    key.push_back(varietyOfTask(address, scanned));
  if (metadata.captureDescriptor != 0) {
    const CaptureDescriptor &descriptor = cached(runtime.captureDescriptors, first, [&] {
      return runtime.reflection.captureDescriptorAt(metadata.captureDescriptor);
    });
    if (!descriptor.sources.empty())
      variety = [count = descriptor.bindings](Address context, ScannedMemory &words) {
        llvm::hash_code hash = 0;
        for (uint64_t index = 0; index < count; ++index)
          hash = llvm::hash_combine(hash, words.word(context + headerSize + (index * wordSize)));
        return static_cast<uint64_t>(hash);
      };
    key = genericWords(descriptor, address, scanned);
    // An argument that comes from a captured object is found only by laying the context out.
    if (llvm::any_of(descriptor.sources,
                     [](const auto &source) { return !source.path.starts_with("B"); })) {
      variety = [](Address, ScannedMemory &) { return std::nullopt; };
      for (const Types &level : contextLayoutOf(runtime, object).bindings)
        for (TypeRef type : level)
          key.push_back(reinterpret_cast<uintptr_t>(type));
    }
  }
  return &cached(runtime.objectKinds, key, [&] {
    ObjectKind kind{.strongCount = strongCountOf, .variety = variety};
    if (metadata.isClass())
      describeClass(runtime, first, metadata, kind);
    else if (metadata.isContextOrBox())
      describeContext(runtime, object, kind);
    else if (metadata.kind == MetadataKind::ErrorBox)
      describeErrorBox(runtime, kind);
    else
      describeTask(runtime, address, kind);
    return kind;
  });
}

void traceFunction(Runtime &runtime, Address slot, Tracer &tracer) {
  Address function = field<0, 56>(tracer.word(slot));
  Address context = tracer.pointer(slot + wordSize);
  if (function < leastValidPointer || context == 0)
    return;
  const Site *site = tracer.recall([&] { return siteAt(runtime, function); }, function);
  tracer.sharedClosure(site, slot, context);
  if (!site && tracer.isChecking() && startsLongChain(runtime, slot, tracer))
    tracer.suspectClosure(slot);
}

bool traceUntypedFunction(Runtime &runtime, Address slot, Tracer &tracer) {
  Address context = tracer.word(slot + wordSize);
  const ObjectKind *kind = tracer.kindAt(context);
  // On a stack, a live object next to a function is no evidence that a closure still joins them.
  if (!kind || kind->site || (!kind->belongsToClosure && tracer.storage() == Storage::Stack))
    return false;
  Address function = tracer.word(slot);
  bool fits = cached(runtime.plausibleClosures, {function, kind}, [&] {
    const Code *code = tryCodeAt(runtime, function);
    if (!code || !code->isForwarder)
      return false;
    // Such a closure keeps nothing alive, and its words stay in a task's frames after its call.
    if (code->isNonEscaping() && !kind->belongsToClosure)
      return false;
    // Without a symbol, a return address would pass for a closure's function.
    if (!code->entity && !code->isThunk)
      return kind->belongsToClosure && tracer.storage() != Storage::Stack;
    std::vector<Slot> captures = capturesOf(runtime, *code, context).slots;
    // Optimised code may leave captures unnamed. But a box or an instance that fits no name is
    // likelier to have reused the memory of a stale closure's context.
    return !code->body || (code->isOptimised && kind->isContext) || code->isAutoclosure() ||
           llvm::any_of(captures,
                        [](const Slot &capture) { return !capture.name.starts_with("#"); });
  });
  if (fits)
    traceFunction(runtime, slot, tracer);
  return fits;
}

} // namespace closure::swift
