// `Any`, `AnyObject`, `any P` and `any Error`: a value together with its type.
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

enum class Container : uint8_t {
  /// Three words for the value or its box, then its type, then witness tables.
  Opaque,
  /// The reference, then witness tables.
  Class,
  /// A reference to a box of the type, a witness table and the value.
  Error,
  /// The type, then witness tables.
  Metatype,
};

constexpr uint64_t bufferSize = 3 * wordSize;

class ExistentialType final : public SwiftType {
public:
  ExistentialType(Runtime &runtime, std::string spelling, Container container, uint64_t tables)
      : SwiftType(runtime,
                  {container == Container::Class ? Kind::ClassExistential : Kind::Existential,
                   std::move(spelling), format("any{0}/{1}", static_cast<int>(container), tables)}),
        container(container), tables(tables) {}

  std::optional<uint32_t> extraInhabitant(const Place &place, Memory &source) const override {
    return pointerInhabitant(container == Container::Opaque ? place + bufferSize : place, source);
  }

  Node open(const Place &place, Reader &reader) const override {
    Node node;
    switch (container) {
    case Container::Opaque: node = openOpaque(place, reader); break;
    case Container::Error: node = openError(place, reader); break;
    case Container::Class:
      node = openObject(runtime, readObject(runtime, place.word(memory)));
      node.explainFirst([place](Sketch &sketch) { sketch.word(place, "reference", "strong"); });
      break;
    case Container::Metatype:
      return Node::leaf(typeOfMetadata(runtime, place.word(memory))->operand() + ".self");
    }
    node.value.type = name();
    node.explainFirst([this, place](Sketch &sketch) {
      for (uint64_t table = 1; table <= tables; ++table)
        sketch.word(place + (layout().size - (table * wordSize)), "witnesses", "of a protocol");
    });
    return node;
  }

  const Container container;
  const uint64_t tables;

private:
  Layout computeLayout() const override {
    Layout whole = Layout::pointers((container == Container::Opaque ? 4 : 1) + tables,
                                    container == Container::Metatype);
    whole.isAddressOnly = container == Container::Opaque;
    whole.isSingleReference = whole.size == wordSize && !whole.isTrivial;
    return whole;
  }

  void listReferences(References &references) const override {
    if (container == Container::Class || container == Container::Error)
      references.add(References::Kind::Strong);
    if (container != Container::Opaque)
      return;
    references.addCustom([this](Address buffer, Tracer &tracer) {
      Address metadata = tracer.word(buffer + bufferSize);
      if (metadata == 0)
        return;
      // Null for a type whose values are boxed.
      auto inlineReferences = [&] {
        TypeRef type = typeOfMetadata(runtime, metadata);
        return witnessesOf(memory, metadata).fitsInBuffer() ? &type->references() : nullptr;
      };
      if (const References *inlined = tracer.recall(inlineReferences, metadata))
        tracer.visit(*inlined, buffer);
      else
        tracer.strong(buffer, tracer.pointer(buffer));
    });
  }

  static Node openContent(TypeRef type, const Place &place, Reader &reader) {
    Node node = reader.openInside(*type, place);
    if (node.value.dynamicType.empty())
      node.value.dynamicType = type->name();
    node.value.isCallable = type->isCallable();
    if (node.value.count == 0 && !node.explain)
      node.explain = [type, place, head = node.value.head](Sketch &sketch) {
        sketch.part(place, type->layout().size, "value", type->name() + " = " + head);
      };
    return node;
  }

  Node openOpaque(const Place &place, Reader &reader) const {
    Address metadata = (place + bufferSize).word(memory);
    if (metadata == 0)
      fail("it is not initialised yet: it holds no type");
    TypeRef type = typeOfMetadata(runtime, metadata);
    Node node;
    if (witnessesOf(memory, metadata).fitsInBuffer()) {
      node = openContent(type, place, reader);
    } else {
      Node box = openBox(runtime, place.word(memory), *type);
      node = openContent(type, Place::at(*box.value.address), reader);
      node.explainFirst(box.explain);
      node.explainFirst(
          [place](Sketch &sketch) { sketch.word(place, "buffer", "points to the box"); });
    }
    node.explainFirst(
        [place, type](Sketch &sketch) { sketch.word(place + bufferSize, "type", type->name()); });
    return node;
  }

  Node openError(const Place &place, Reader &reader) const {
    HeapObject found = readObject(runtime, place.word(memory));
    Object &box = found.object;
    if (found.metadata->kind != MetadataKind::ErrorBox)
      fail("{0} is not the box of an error", hex(box.address));
    TypeRef type = typeOfMetadata(runtime, memory.word(box.address + headerSize));
    Layout whole{headerSize + (2 * wordSize), wordSize};
    Place content = Place::at(box.address + whole.append(type->layout()));
    box.size = whole.size;
    Node node = openContent(type, content, reader);
    if (!node.value.object)
      node.value.object = box;
    node.explainFirst([place, box, type](Sketch &sketch) {
      sketch.word(place, "reference", "strong");
      explainObject(sketch, box, "error box");
      sketch.word(Place::at(box.address + headerSize), "type", type->name());
      sketch.word(Place::at(box.address + headerSize + wordSize), "witnesses", "of Error");
    });
    return node;
  }
};

std::string spell(const Constraints &constraints) {
  std::vector<std::string> parts;
  if (constraints.superclass)
    parts.push_back(constraints.superclass->name());
  for (const Nominal *protocol : constraints.protocols)
    parts.push_back(standardIdentity(protocol->path(), constraints.primaryArguments).spelling);
  llvm::append_range(parts, constraints.markers);
  if (parts.empty())
    return constraints.isAnyObject ? "AnyObject" : "Any";
  if (constraints.isAnyObject)
    parts.emplace_back("AnyObject");
  return "any " + llvm::join(parts, " & ");
}

} // namespace

TypeRef existentialType(Runtime &runtime, const Constraints &constraints) {
  const auto &protocols = constraints.protocols;
  bool isClassBound = constraints.isAnyObject || constraints.superclass ||
                      llvm::any_of(protocols, std::mem_fn(&Nominal::isClassBoundProtocol));
  if (!isClassBound && protocols.size() == 1 && protocols[0]->module == "Swift" &&
      protocols[0]->path() == "Error")
    return anyErrorType(runtime);
  return runtime.make<ExistentialType>(
      spell(constraints), isClassBound ? Container::Class : Container::Opaque, protocols.size());
}

TypeRef anyErrorType(Runtime &runtime) {
  return runtime.make<ExistentialType>("any Error", Container::Error, 0);
}

TypeRef existentialMetatypeType(Runtime &runtime, TypeRef instance) {
  const auto *existential = dynamic_cast<const ExistentialType *>(instance);
  if (!existential)
    return unknownType(runtime, instance->name() + ".Type",
                       "no loaded file describes its protocol");
  return runtime.make<ExistentialType>(
      instance->name() + ".Type", Container::Metatype,
      existential->container == Container::Error ? 1 : existential->tables);
}

TypeRef extendedExistentialType(Runtime &runtime, Address shape, Types arguments) {
  constexpr uint64_t typeOffset = 4;
  return recordedType(runtime, shape + typeOffset, {std::move(arguments)});
}

} // namespace closure::swift
