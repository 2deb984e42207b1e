// Structs and tuples: fields one after another, each at its own alignment.
#include "swift/heap_objects.h"
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

class AggregateType : public SwiftType {
public:
  using SwiftType::SwiftType;

  std::optional<uint32_t> extraInhabitant(const Place &place, Memory &source) const override {
    // They are those of the first field that has the most.
    uint32_t count = layout().extraInhabitants;
    for (const Field &member : fields())
      if (count > 0 && member.type->layout().extraInhabitants == count)
        return member.type->extraInhabitant(place + *member.offset, source);
    return std::nullopt;
  }

  Node open(const Place &place, Reader &) const override { return fieldsNode(fields(), place); }

protected:
  virtual std::vector<Field> listFields() const = 0;

  const std::vector<Field> &fields() const {
    if (!placed) {
      std::vector<Field> listed = listFields();
      Layout whole;
      placeFields(listed, whole);
      placed = std::move(listed);
    }
    return *placed;
  }

  Layout computeLayout() const override {
    Layout whole;
    for (const Field &member : fields())
      whole.append(member.type->layout());
    return whole;
  }

  void listReferences(References &references) const override {
    includeFields(references, fields());
  }

private:
  mutable std::optional<std::vector<Field>> placed;
};

class StructType final : public AggregateType {
public:
  using AggregateType::AggregateType;

  Node open(const Place &place, Reader &reader) const override {
    Node node = AggregateType::open(place, reader);
    presentLibraryValue(*this, place, node, reader);
    return node;
  }

private:
  std::vector<Field> listFields() const override {
    Bindings bindings = bindingsOf(*this);
    std::vector<Field> listed;
    for (FieldRecord &record : runtime.reflection.fieldsOf(*id.nominal))
      listed.push_back({std::move(record.name), recordedType(runtime, record.type, bindings)});
    return listed;
  }

  Layout computeLayout() const override {
    Layout whole = AggregateType::computeLayout();
    if (std::optional<FixedLayout> fixed = runtime.reflection.fixedLayoutOf(*id.nominal)) {
      whole.size = fixed->size;
      whole.alignment = std::max<uint64_t>(fixed->alignment, 1);
    }
    return whole;
  }
};

class TupleType final : public AggregateType {
public:
  TupleType(Runtime &runtime, const Types &elements, const std::vector<std::string> &labels)
      : AggregateType(runtime, {Kind::Tuple, spell(elements, labels),
                                "tuple" + erasedList(elements), "", elements}),
        labels(labels) {}

private:
  static std::string spell(const Types &elements, const std::vector<std::string> &labels) {
    std::vector<std::string> parts;
    for (auto [type, label] : llvm::zip(elements, labels))
      parts.push_back(label.empty() ? type->name() : label + ": " + type->name());
    return parts.empty() ? "Void" : "(" + llvm::join(parts, ", ") + ")";
  }

  std::vector<Field> listFields() const override {
    std::vector<Field> listed;
    for (auto [index, type, label] : llvm::enumerate(id.arguments, labels))
      listed.push_back({label.empty() ? std::to_string(index) : label, type});
    return listed;
  }

  std::vector<std::string> labels;
};

} // namespace

TypeRef structType(Runtime &runtime, SwiftType::Identity identity) {
  return runtime.make<StructType>(std::move(identity));
}

TypeRef tupleType(Runtime &runtime, const Types &elements, const std::vector<std::string> &labels) {
  if (elements.size() == 1 && labels[0].empty())
    return elements[0];
  return runtime.make<TupleType>(elements, labels);
}

} // namespace closure::swift
