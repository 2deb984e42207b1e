// Enums, Optional among them.
#include "swift/enum_layout.h"
#include "swift/runtime.h"
#include "swift/signature.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

class BasicEnumType : public SwiftType {
public:
  using SwiftType::SwiftType;

  std::optional<uint32_t> extraInhabitant(const Place &place, Memory &source) const final {
    if (layout().extraInhabitants == 0)
      return std::nullopt;
    uint64_t index = strategy().caseAt(place, source);
    return index < cases().size() ? std::nullopt : std::optional<uint32_t>(index - cases().size());
  }

protected:
  struct Case {
    std::string name;
    /// What the enum stores for it, which for an indirect case is a box. Null if nothing.
    TypeRef stored = nullptr;
  };

  virtual std::vector<Case> listCases() const = 0;
  virtual std::vector<uint8_t> spareBits(const Types & /*payloads*/, uint64_t /*empty*/) const {
    return {};
  }

  const std::vector<Case> &cases() const {
    if (!listed)
      listed = listCases();
    return *listed;
  }

  const EnumLayout &strategy() const {
    layout();
    return *laidOut;
  }

  const Case &caseAt(const Place &place) const {
    uint64_t index = strategy().caseAt(place, memory);
    if (index >= cases().size())
      fail("its bits are none of its cases: the value is not initialised, or damaged");
    return cases()[index];
  }

  Layout computeLayout() const override {
    Types payloads;
    for (const Case &each : cases())
      if (each.stored)
        payloads.push_back(each.stored);
    uint64_t empty = cases().size() - payloads.size();
    std::vector<uint8_t> spare =
        payloads.size() > 1 ? spareBits(payloads, empty) : std::vector<uint8_t>();
    laidOut = EnumLayout(std::move(payloads), empty, std::move(spare));
    return laidOut->layout();
  }

  void listReferences(References &references) const override {
    std::vector<References> payloads;
    for (const Case &each : cases())
      if (each.stored)
        payloads.emplace_back().include(each.stored->references(), 0,
                                        is(Kind::Optional) ? "" : each.name);
    if (llvm::all_of(payloads, std::mem_fn(&References::empty)))
      return;
    // Where the empty cases are small numbers in place of the one pointer, no tag needs reading.
    const SwiftType &only = *cases()[0].stored;
    if (payloads.size() == 1 && only.layout().size == layout().size &&
        (layout().size == wordSize || only.is(Kind::Function) || only.is(Kind::ClassExistential))) {
      references = std::move(payloads[0]);
      return;
    }
    references.addCustom(
        [&cases = strategy(), payloads = std::move(payloads)](Address address, Tracer &tracer) {
          if (!tracer.hasPointers(address, cases.layout().size))
            return;
          if (uint64_t index = cases.caseAt(Place::at(address), tracer.memory());
              index < payloads.size())
            tracer.visit(payloads[index], address);
        });
  }

private:
  mutable std::optional<std::vector<Case>> listed;
  mutable std::optional<EnumLayout> laidOut;
};

class OptionalType final : public BasicEnumType {
public:
  OptionalType(Runtime &runtime, TypeRef wrapped)
      : BasicEnumType(runtime, {Kind::Optional,
                                wrapped->operand() + "?",
                                "Optional" + erasedList({wrapped}),
                                "",
                                {wrapped}}) {}

  bool isCallable() const override { return id.arguments[0]->isCallable(); }

  Node open(const Place &place, Reader &reader) const override {
    TypeRef wrapped = caseAt(place).stored;
    if (!wrapped) {
      Node node = Node::leaf("nil");
      if (const FunctionShape *shape = shapeOf(unwrapped()))
        node.value.signature = shape->signature;
      return node;
    }
    Node node = openAs(*wrapped, place, reader);
    if (wrapped->is(Kind::Optional) &&
        (node.value.head == "nil" || node.value.head.starts_with("Optional(")))
      node.value.head = "Optional(" + node.value.head + ")";
    return node;
  }

private:
  std::vector<Case> listCases() const override { return {{"some", id.arguments[0]}, {"none"}}; }
};

class EnumType final : public BasicEnumType {
public:
  using BasicEnumType::BasicEnumType;

  Node open(const Place &place, Reader &reader) const override {
    const Case &current = caseAt(place);
    Node node = current.stored
                    ? openPayload(current.stored, strategy().payloadAt(place, memory), reader)
                    : Node();
    node.value.head = "." + current.name;
    node.value.enumCase = current.name;
    return node;
  }

private:
  Node openPayload(TypeRef content, Place payload, Reader &reader) const {
    Node node;
    if (content->is(Kind::Box)) {
      content = content->id.arguments[0];
      node = openBox(runtime, payload.word(memory), *content);
      payload = Place::at(*std::exchange(node.value.address, std::nullopt));
      node.identity = {*payload.address(), this};
    }
    if (content->is(Kind::Tuple)) {
      Node tuple = reader.openInside(*content, payload);
      node.child = std::move(tuple.child);
      node.value.count = tuple.value.count;
    } else {
      node.setChildren(Shape::Payload, {{"0", content, payload}});
    }
    node.value.shape = Shape::Payload;
    return node;
  }

  std::vector<Case> listCases() const override {
    // A case whose payload is empty is laid out as one without, and is listed with those.
    uint64_t payloads = field<0, 24>(
        runtime.program.constant<uint32_t>(id.nominal->descriptor + descriptor::payloadCases));
    Bindings bindings = bindingsOf(*this);
    std::vector<Case> result;
    for (FieldRecord &record : runtime.reflection.fieldsOf(*id.nominal)) {
      TypeRef stored =
          result.size() < payloads ? recordedType(runtime, record.type, bindings) : nullptr;
      result.push_back({std::move(record.name),
                        stored && record.isIndirect ? boxType(runtime, stored) : stored});
    }
    return result;
  }

  /// An enum whose size depends on its arguments has no fixed layout, and uses no spare bits.
  std::vector<uint8_t> spareBits(const Types &payloads, uint64_t empty) const override {
    std::optional<FixedLayout> fixed = runtime.reflection.fixedLayoutOf(*id.nominal);
    if (!fixed)
      return {};
    measure(fixed->size);
    // The record lists them even where the enum may not use them, as when it is address-only.
    Layout without = EnumLayout(payloads, empty, {}).layout();
    if (without.size == fixed->size && without.extraInhabitants == fixed->extraInhabitants)
      return {};
    return runtime.reflection.spareBitsOf(*id.nominal);
  }
};

} // namespace

TypeRef enumType(Runtime &runtime, SwiftType::Identity identity) {
  return runtime.make<EnumType>(std::move(identity));
}

TypeRef optionalType(Runtime &runtime, TypeRef wrapped) {
  return runtime.make<OptionalType>(wrapped);
}

} // namespace closure::swift
