#include "swift/key_paths.h"

#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

struct Component {
  enum Kind : uint8_t { StructField = 1, ClassField = 3, OptionalStep = 4 };
  uint32_t bits;

  uint64_t kind() const { return field<24, 7>(bits); }
  uint64_t offset() const { return field<0, 23>(bits); }
};

/// The name of the one field that the component selects in the type at `metadata`.
std::optional<std::string> fieldAt(Runtime &runtime, Address metadata, Component component) {
  Place start = Place::at(0);
  Reader reader(runtime.memory, {});
  Node node = component.kind() == Component::ClassField
                  ? fieldsNode(classLayoutOf(runtime, metadata).fields, start)
                  : reader.open({"", typeOfMetadata(runtime, metadata), start});
  for (uint64_t index = 0; node.value.shape == Shape::Fields && index < node.value.count; ++index)
    if (Slot slot = node.child(index);
        slot.place.address() == component.offset() && slot.type->extent().size > 0)
      return slot.name;
  return std::nullopt;
}

} // namespace

std::optional<std::string> spellKeyPath(Runtime &runtime, const HeapObject &object) {
  TypeRef type = object.metadata->type;
  const Nominal *nominal = object.metadata->isClass() ? type->id.nominal : nullptr;
  if (!nominal || nominal->module != "Swift" || !nominal->levels[0].name.ends_with("KeyPath") ||
      type->id.arguments.size() != 2)
    return std::nullopt;
  Memory &memory = runtime.memory;
  Address base =
      memory.word(*object.object.metadata + (firstMemberWord(runtime, *nominal) * wordSize));
  Address buffer = object.object.address + *object.object.size;
  Address next = buffer + wordSize;
  Address end = next + field<0, 24>(memory.read<uint32_t>(buffer));
  std::string text = "\\" + type->id.arguments[0]->name();
  if (next == end)
    return text + ".self";
  constexpr unsigned maxComponents = 64;
  for (unsigned count = 0; count < maxComponents; ++count) {
    auto component = memory.read<Component>(next);
    std::optional<std::string> name;
    if (component.kind() == Component::StructField || component.kind() == Component::ClassField)
      name = fieldAt(runtime, base, component);
    constexpr std::array optionalSteps{"?", "", "!"};
    if (component.kind() == Component::OptionalStep && component.offset() < optionalSteps.size())
      text += optionalSteps[component.offset()];
    else if (name)
      text += "." + *name;
    else
      break;
    next += sizeof component;
    if (next >= end)
      return text;
    // Between two components is the type that the first one yields.
    next = alignUp(next, wordSize) + wordSize;
    base = memory.word(next - wordSize);
  }
  return text + ".<not a stored property>";
}

} // namespace closure::swift
