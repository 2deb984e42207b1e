// Arrays, slices, dictionaries and sets. Opening one reads its count, never its elements.
#include "core/text.h"
#include "swift/collection_storage.h"
#include "swift/runtime.h"
#include "swift/types.h"

#include <llvm/ADT/StringSwitch.h>

#include <bit>

namespace closure::swift {
namespace {

[[noreturn]] void damaged(Address storage) {
  fail("the storage at {0} has been freed, or is damaged", hex(storage));
}

class CollectionType : public SwiftType {
public:
  using SwiftType::SwiftType;

protected:
  Layout computeLayout() const override { return Layout::reference(); }

  void listReferences(References &references) const override {
    references.add(References::Kind::Strong);
  }

  HeapObject storageAt(const Place &place) const {
    HeapObject storage = readObject(runtime, place.word(memory));
    const Nominal *nominal =
        storage.metadata->isClass() ? storage.metadata->type->id.nominal : nullptr;
    if (!nominal || nominal->module != "Swift" || storage.object.state == State::Deiniting)
      damaged(storage.object.address);
    storage.object.kind = "storage";
    storage.object.size.reset();
    return storage;
  }

  /// The storage's class knows an argument that the code around the collection may not.
  TypeRef argument(size_t index, const HeapObject &storage) const {
    const Types &stored = storage.metadata->type->id.arguments;
    return !id.arguments[index]->isFullyKnown() && index < stored.size() ? stored[index]
                                                                         : id.arguments[index];
  }
};

class ArrayType final : public CollectionType {
public:
  using CollectionType::CollectionType;

  Node open(const Place &place, Reader &) const override {
    HeapObject storage = storageAt(place);
    Object &object = storage.object;
    auto body = memory.read<ArrayStorage>(object.address);
    if (body.count > body.capacity())
      damaged(object.address);
    TypeRef element = argument(0, storage);
    Layout layout = body.capacity() == 0 ? Layout() : element->layout();
    uint64_t offset = ArrayStorage::elementsOffset(layout);
    object.size = offset + (body.capacity() * layout.stride());
    Node node = Node::elements(*element, Place::at(object.address + offset), body.count);
    node.value.object = object;
    node.explain = [=, used = offset + (body.count * layout.stride())](Sketch &sketch) {
      Object shown = object;
      shown.size = used;
      sketch.word(place, "storage", counted(body.count, "element"));
      explainObject(sketch, shown, "storage");
      sketch.word(Place::at(object.address + offsetof(ArrayStorage, count)), "count",
                  std::to_string(body.count));
      sketch.word(Place::at(object.address + offsetof(ArrayStorage, capacityAndFlag)), "capacity",
                  format("{0}, shifted left by one", body.capacity()));
    };
    return node;
  }
};

class SliceType final : public CollectionType {
public:
  using CollectionType::CollectionType;

  Node open(const Place &place, Reader &) const override {
    HeapObject owner = storageAt(place);
    auto slice = place.read<Slice>(memory);
    uint64_t end = slice.endAndFlag >> 1;
    if (slice.start > end || end - slice.start > memory.read<ArrayStorage>(slice.owner).capacity())
      damaged(slice.owner);
    Node node =
        Node::elements(*argument(0, owner), Place::at(slice.base), end - slice.start, slice.start);
    node.value.object = owner.object;
    return node;
  }

private:
  struct Slice {
    Address owner;
    /// Where element 0 would be.
    Address base;
    uint64_t start;
    uint64_t endAndFlag;
  };

  Layout computeLayout() const override {
    return Layout::pointers(sizeof(Slice) / wordSize, false);
  }
};

/// Finds the nth bucket in use, going on from the last one asked for.
class BucketCursor {
public:
  BucketCursor(Memory &memory, Address bitmap, uint64_t buckets)
      : memory(memory), bitmap(bitmap), buckets(buckets) {}

  uint64_t bucket(uint64_t index) {
    if (index < before)
      word = before = 0;
    for (; word * 64 < buckets; ++word) {
      uint64_t bits =
          memory.word(bitmap + (word * wordSize)) & llvm::maxUIntN(std::min<uint64_t>(buckets, 64));
      if (index - before < static_cast<uint64_t>(std::popcount(bits))) {
        for (uint64_t skip = index - before; skip > 0; --skip)
          bits &= bits - 1;
        return (word * 64) + std::countr_zero(bits);
      }
      before += std::popcount(bits);
    }
    damaged(bitmap);
  }

private:
  Memory &memory;
  Address bitmap;
  uint64_t buckets;
  uint64_t word = 0;
  /// The buckets in use before `word`.
  uint64_t before = 0;
};

class HashedType final : public CollectionType {
public:
  using CollectionType::CollectionType;

  Node open(const Place &place, Reader &) const override {
    HeapObject storage = storageAt(place);
    Address address = storage.object.address;
    auto body = memory.read<HashStorage>(address);
    if (!body.isValid())
      damaged(address);
    bool hasValues = id.arguments.size() == 2;
    auto cursor = std::make_shared<BucketCursor>(
        memory, address + HashStorage::bitmapOffset(hasValues), body.buckets());
    TypeRef key = argument(0, storage);
    TypeRef value = hasValues ? argument(1, storage) : nullptr;
    Node node = Node::sequence(
        hasValues ? Shape::Entries : Shape::Elements, body.count, [=](uint64_t index) {
          uint64_t bucket = cursor->bucket(index);
          auto slot = [&](TypeRef type, Address base) {
            return Slot{elementName(index), type,
                        Place::at(base + (bucket * type->layout().stride()))};
          };
          return value ? entrySlot(index, slot(key, body.keys), slot(value, body.values))
                       : slot(key, body.keys);
        });
    if (hasValues && body.count == 0)
      node.value.head = "[:]";
    node.value.object = storage.object;
    return node;
  }

private:
  /// Its reference is a bridge object, which cannot serve as a closure's context.
  Layout computeLayout() const override { return Layout::pointers(1, false); }
};

/// Traces the storage of a dictionary or a set.
struct StoredTable {
  TypeRef key;
  References keys;
  uint64_t keyStride;
  /// Null for a set.
  const References *values = nullptr;
  uint64_t valueStride = 0;

  /// The bitmap ends where the keys start. Its bits past the last bucket are set, but come after
  /// those that the count takes in.
  void operator()(Address storage, Tracer &tracer) const {
    uint64_t count = tracer.word(storage + offsetof(HashStorage, count));
    Address firstKey = tracer.word(storage + offsetof(HashStorage, keys));
    Address firstValue = values ? tracer.word(storage + offsetof(HashStorage, values)) : firstKey;
    Address bitmap = storage + HashStorage::bitmapOffset(values != nullptr);
    Address end = tracer.allocationAt(storage).end;
    if (firstKey <= bitmap || firstKey > firstValue || firstValue > end)
      damaged(storage);
    for (uint64_t index = 0, base = 0; index < count; base += 64, bitmap += wordSize) {
      if (bitmap >= firstKey)
        damaged(storage);
      for (uint64_t bits = tracer.memory().word(bitmap); bits != 0 && index < count;
           bits &= bits - 1) {
        uint64_t bucket = base + std::countr_zero(bits);
        Address address = firstKey + (bucket * keyStride);
        Address value = firstValue + (bucket * valueStride);
        if (std::max(address, value) > end)
          damaged(storage);
        tracer.visitElement(keys, address, index++);
        if (values)
          tracer.visitMapped(*values, value, *key, address);
      }
    }
  }
};

} // namespace

TypeRef collectionType(Runtime &runtime, llvm::StringRef name, const Types &arguments) {
  if (arguments.size() != (name == "Dictionary" ? 2 : 1))
    return nullptr;
  SwiftType::Identity identity = standardIdentity(name, arguments);
  if (name == "Array")
    identity.spelling = "[" + arguments[0]->name() + "]";
  if (name == "Dictionary")
    identity.spelling = "[" + arguments[0]->name() + ": " + arguments[1]->name() + "]";
  if (name == "Array" || name == "ContiguousArray")
    return runtime.make<ArrayType>(std::move(identity));
  if (name == "ArraySlice")
    return runtime.make<SliceType>(std::move(identity));
  if (name == "Dictionary" || name == "Set")
    return runtime.make<HashedType>(std::move(identity));
  return nullptr;
}

void listStorageReferences(const SwiftType &collection, References &references) {
  const Types &parts = collection.id.arguments;
  if (llvm::all_of(parts, [](TypeRef part) { return part->references().empty(); }))
    return;
  if (!llvm::all_of(parts, std::mem_fn(&SwiftType::knownLayout))) {
    references.isPartial = true;
    return;
  }
  if (dynamic_cast<const ArrayType *>(&collection)) {
    references.addCustom([&each = parts[0]->references(),
                          element = parts[0]->layout()](Address storage, Tracer &tracer) {
      uint64_t count = tracer.word(storage + offsetof(ArrayStorage, count));
      if (count > tracer.allocationAt(storage).size() / element.stride())
        damaged(storage);
      tracer.visitElements(each, storage + ArrayStorage::elementsOffset(element), element.stride(),
                           count);
    });
    return;
  }
  StoredTable table{.key = parts[0], .keyStride = parts[0]->layout().stride()};
  table.keys.include(parts[0]->references(), 0, parts.size() == 1 ? "" : "key");
  if (parts.size() == 2) {
    table.values = &parts[1]->references();
    table.valueStride = parts[1]->layout().stride();
  }
  references.addCustom(std::move(table));
}

TypeRef collectionStoredIn(Runtime &runtime, const SwiftType &storage) {
  const Nominal *nominal = storage.id.nominal;
  if (!nominal || nominal->module != "Swift")
    return nullptr;
  llvm::StringRef name = llvm::StringSwitch<llvm::StringRef>(nominal->levels[0].name)
                             .Case("_ContiguousArrayStorage", "Array")
                             .Case("_DictionaryStorage", "Dictionary")
                             .Case("_SetStorage", "Set")
                             .Default("");
  return collectionType(runtime, name, storage.id.arguments);
}

} // namespace closure::swift
