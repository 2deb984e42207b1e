#include "swift/heap_object.h"

#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

const char *kindName(MetadataKind kind) {
  switch (kind) {
  case MetadataKind::Class: return "class";
  case MetadataKind::Local: return "context";
  case MetadataKind::GenericBox: return "box";
  case MetadataKind::ErrorBox: return "error box";
  default: return "task";
  }
}

HeapMetadata readMetadata(Runtime &runtime, Address address) {
  Memory &memory = runtime.memory;
  auto local = memory.read<LocalMetadata>(address);
  HeapMetadata metadata{local.kind};
  // In front of the table of value witnesses comes the function that destroys an instance.
  bool isValid = runtime.program.isCode(memory.word(address - (2 * wordSize)));
  switch (local.kind) {
  case MetadataKind::Class:
    metadata.type = typeOfMetadata(runtime, address);
    metadata.size = memory.read<ClassMetadata>(address).instanceSize;
    return metadata;
  case MetadataKind::GenericBox:
    metadata.type = typeOfMetadata(runtime, local.description);
    metadata.size = local.firstOffset + witnessesOf(memory, local.description).size;
    break;
  case MetadataKind::Local:
    metadata.captureDescriptor = local.description;
    // The one box that all empty values share is never destroyed.
    isValid |= local.description == 0 && runtime.program.imageAt(address);
    break;
  case MetadataKind::ErrorBox:
  case MetadataKind::Task:
  case MetadataKind::Job: break;
  default: isValid = false;
  }
  if (!isValid)
    fail("{0} is not the metadata of a Swift object", hex(address));
  return metadata;
}

} // namespace

void readCounts(Memory &memory, RefCountWord word, Reached reached, Object &object) {
  RefCounts counts;
  if (word.hasSideTable()) {
    auto table = memory.read<SideTable>(word.sideTable());
    if (table.object != object.address)
      fail("the side table at {0} belongs to another object", hex(word.sideTable()));
    counts.sideTable = word.sideTable();
    word = table.counts;
    counts.weak = table.weak - (word.rawUnowned() > 0 && table.weak > 0 ? 1 : 0);
  }
  if (word.isImmortal()) {
    object.state = State::Immortal;
    return;
  }
  uint64_t unowned = word.rawUnowned();
  if (field<63, 1>(word.bits) || (unowned == 0 && !word.isDeiniting()))
    fail("{0} is not a reference count", hex(word.bits));
  counts.strong = word.strong();
  // An object that was not allocated has one more, so that nothing ever frees it.
  uint64_t own = object.storage == Storage::Heap ? 1 : 2;
  if (unowned == 0 || !word.isDeiniting() || reached == Reached::Strongly)
    counts.unowned = unowned - std::min(unowned, own);
  else
    counts.unowned =
        reached == Reached::Unowned && unowned == 1 ? std::optional<uint64_t>(1) : std::nullopt;
  if (word.isDeiniting())
    object.state = unowned == 0 ? State::Freed : State::Deiniting;
  object.refCounts = counts;
}

const HeapMetadata &heapMetadataAt(Runtime &runtime, Address address) {
  return cached(runtime.heapMetadata, address, [&] { return readMetadata(runtime, address); });
}

HeapObject readObject(Runtime &runtime, Address address, Reached reached) {
  if (address == 0)
    fail("it is not initialised yet: its reference is null");
  if (address % wordSize != 0)
    fail("{0} is misaligned, so no object starts there", hex(address));
  auto [metadata, counts] = runtime.memory.read<std::array<uint64_t, 2>>(address);
  HeapObject result{{.address = address, .metadata = metadata}};
  try {
    result.metadata = &heapMetadataAt(runtime, metadata);
    result.object.storage = runtime.program.storageOf(address);
    readCounts(runtime.memory, {counts}, reached, result.object);
  } catch (const Error &) {
    // This throws if the trouble is the file rather than the object.
    if (Image *image = runtime.program.imageAt(metadata))
      image->module();
    fail("{0} is not a live Swift object: it was freed, is damaged, or is not initialised",
         hex(address));
  }
  result.object.kind = kindName(result.metadata->kind);
  result.object.size = result.metadata->size;
  return result;
}

void explainObject(Sketch &sketch, const Object &object, const std::string &title) {
  Place start = Place::at(object.address);
  sketch.region(title, object.address, object.size.value_or(headerSize));
  sketch.word(start, "metadata",
              title.starts_with(object.kind) ? title : object.kind + " " + title);
  sketch.word(start + wordSize, "refcounts", describeCounts(object, true));
}

Node openBox(Runtime &runtime, Address address, const SwiftType &content) {
  HeapObject found = readObject(runtime, address);
  Object &box = found.object;
  if (!found.metadata->isContextOrBox())
    fail("{0} is not a box: it was freed and its memory used again, or is damaged", hex(address));
  if (box.state == State::Deiniting)
    fail("its box at {0} has been freed", hex(address));
  Layout whole{headerSize, wordSize};
  uint64_t offset = whole.append(content.layout());
  box.kind = "box";
  // Plain bytes share a box type by their stride, so that is what is allocated.
  bool isShared = content.layout().isTrivial && found.metadata->kind == MetadataKind::Local &&
                  whole.size > offset;
  box.size = isShared ? offset + content.layout().stride() : whole.size;
  Node node;
  node.value.address = address + offset;
  node.value.object = box;
  node.explain = [box](Sketch &sketch) { explainObject(sketch, box, "box"); };
  return node;
}

} // namespace closure::swift
