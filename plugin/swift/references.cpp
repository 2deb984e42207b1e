// The types that point to an object: class references of each strength, boxes and addresses.
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

/// What is left of an object after `deinit`. Its fields are no longer values.
Node deadObject(const Object &object) {
  Node node = Node::unavailable("the object has been deinitialised");
  node.value.head = hex(object.address);
  node.value.object = object;
  node.explain = [object](Sketch &sketch) {
    explainObject(sketch, object, "deinitialised object");
  };
  return node;
}

class ObjectType final : public SwiftType {
public:
  using SwiftType::SwiftType;

  Node open(const Place &place, Reader &) const override {
    Address address = place.word(memory);
    HeapObject object = readObject(runtime, address);
    if (id.nominal && !(object.metadata->isClass() &&
                        classLayoutOf(runtime, *object.object.metadata).ancestor(id.nominal)))
      fail("{0} is not an instance of {1}: it was freed and its memory used again, or is damaged",
           hex(address), name());
    Node node = openObject(runtime, object);
    // A generic class may know its arguments better than the code that refers to it.
    if (node.value.dynamicType == name() || (!isFullyKnown() && !node.value.dynamicType.empty()))
      node.value.type = std::exchange(node.value.dynamicType, "");
    node.explainFirst([place](Sketch &sketch) { sketch.word(place, "reference", "strong"); });
    return node;
  }

private:
  Layout computeLayout() const override { return Layout::reference(); }
  void listReferences(References &references) const override {
    references.add(References::Kind::Strong);
  }
};

/// A type that is written as the one type inside it.
class WrapperType : public SwiftType {
public:
  WrapperType(Runtime &runtime, Kind kind, TypeRef inner)
      : SwiftType(runtime, {kind,
                            inner->name(),
                            format("wrapper{0}{1}", static_cast<int>(kind), erasedList({inner})),
                            "",
                            {inner}}),
        inner(*inner) {}

  bool isCallable() const override { return inner.isCallable(); }

protected:
  const SwiftType &inner;
};

class ReferenceStorageType final : public WrapperType {
public:
  using WrapperType::WrapperType;

  Node open(const Place &place, Reader &reader) const override {
    Address word = place.word(memory);
    if (word == 0)
      return openAs(inner, place, reader);
    Node node = is(Kind::Weak) ? throughSideTable(word, reader) : direct(word, place, reader);
    node.explainFirst([place, isWeak = is(Kind::Weak)](Sketch &sketch) {
      sketch.word(place, "reference", isWeak ? "weak: it points to the side table" : "unowned");
    });
    return node;
  }

  std::optional<uint32_t> extraInhabitant(const Place &place, Memory &source) const override {
    return is(Kind::Weak) ? std::nullopt : inner.extraInhabitant(place, source);
  }

private:
  Layout computeLayout() const override {
    Layout whole = inner.layout();
    whole.isSingleReference = false;
    whole.isTrivial = is(Kind::UnownedUnsafe);
    if (is(Kind::Weak)) {
      whole.extraInhabitants = 0;
      whole.isAddressOnly = true;
    }
    return whole;
  }

  void listReferences(References &references) const override {
    if (is(Kind::Weak))
      return;
    references.addCustom([](Address slot, Tracer &tracer) {
      if (tracer.isChecking() && tracer.pointer(slot) != 0 && !tracer.kindAt(tracer.pointer(slot)))
        tracer.suspectCapture();
    });
  }

  Node direct(Address address, const Place &place, Reader &reader) const {
    std::optional<HeapObject> target = attempt([&] {
      return readObject(runtime, address,
                        is(Kind::Unowned) ? Reached::Unowned : Reached::Otherwise);
    });
    Node node = target && target->object.state == State::Deiniting
                    ? deadObject(target->object)
                    : reader.open({"", &inner, place});
    node.value.referent = address;
    return node;
  }

  Node throughSideTable(Address address, Reader &reader) const {
    auto table = memory.read<SideTable>(address);
    if (!table.counts.isDeiniting()) {
      Object object = readObject(runtime, table.object).object;
      if (!object.refCounts || object.refCounts->sideTable != address)
        fail("{0} is not the side table of a live object", hex(address));
      return openAs(inner, Place::ofWords({table.object}), reader);
    }
    // The table outlives the object, and still holds the address that the object had.
    Node node = Node::leaf("nil");
    node.value.object = {.address = table.object, .kind = "class"};
    readCounts(memory, RefCountWord::forSideTable(address), Reached::Otherwise, *node.value.object);
    return node;
  }
};

class BoxType final : public WrapperType {
public:
  using WrapperType::WrapperType;

  Node open(const Place &place, Reader &reader) const override {
    Node box = openBox(runtime, place.word(memory), inner);
    Node node = reader.open({"", &inner, Place::at(*box.value.address)});
    node.value.box = box.value.object;
    if (!node.value.object)
      node.value.object = box.value.object;
    node.explainFirst(std::move(box.explain));
    return node;
  }

private:
  Layout computeLayout() const override { return Layout::reference(); }
  void listReferences(References &references) const override {
    references.add(References::Kind::Strong);
  }
};

class AddressType final : public WrapperType {
public:
  using WrapperType::WrapperType;

  Node open(const Place &place, Reader &reader) const override {
    return reader.open({"", &inner, Place::at(place.word(memory))});
  }

private:
  Layout computeLayout() const override { return Layout::trivial(wordSize); }
};

} // namespace

TypeRef classType(Runtime &runtime, SwiftType::Identity identity) {
  return runtime.make<ObjectType>(std::move(identity));
}

TypeRef objectType(Runtime &runtime, std::string spelling) {
  return runtime.make<ObjectType>(
      SwiftType::Identity{SwiftType::Kind::ClassExistential, std::move(spelling), "?object"});
}

TypeRef referenceStorageType(Runtime &runtime, SwiftType::Kind kind, TypeRef referent) {
  return runtime.make<ReferenceStorageType>(kind, referent);
}

TypeRef boxType(Runtime &runtime, TypeRef content) {
  return runtime.make<BoxType>(SwiftType::Kind::Box, content);
}

TypeRef addressType(Runtime &runtime, TypeRef content) {
  return runtime.make<AddressType>(SwiftType::Kind::Value, content);
}

} // namespace closure::swift
