#include "cxx/cxx_type.h"
#include "cxx/library.h"
#include "cxx/runtime.h"
#include "cxx/spelling.h"

#include <llvm/Support/Regex.h>

#include <set>

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

Field readField(const CxxType &owner, Die member) {
  Field field{.name = nameOf(member).str(), .type = owner.related(typeOf(member))};
  field.isBase = member.getTag() == DW_TAG_inheritance;
  field.isAligned = hasAttribute(member, DW_AT_alignment);
  if (auto location = member.find(DW_AT_data_member_location)) {
    if (auto block = location->getAsBlock())
      field.expression = *block;
    else
      field.offset = location->getRawUValue();
  }
  field.bitSize = toUnsigned(member.find(DW_AT_bit_size), 0);
  if (field.bitSize == 0)
    return field;
  uint64_t bit = (field.offset * 8) + toUnsigned(member.find(DW_AT_data_bit_offset), 0);
  // Before DWARF 5, a bit-field is placed from the top of the integer that holds it.
  if (auto fromTop = member.find(DW_AT_bit_offset))
    bit +=
        (toUnsigned(member.find(DW_AT_byte_size), 0) * 8) - fromTop->getRawUValue() - field.bitSize;
  field.offset = bit / 8;
  field.bitOffset = bit % 8;
  return field;
}

std::string packElement(llvm::StringRef name, size_t index) {
  return format("{0}#{1}", name, index);
}

/// The types of the variables called `name` in the scope around a lambda.
std::vector<TypeRef> packTypes(const CxxType &lambda, const std::string &name) {
  std::vector<TypeRef> types;
  Die function = enclosingFunction(lambda);
  for (Die parameter : parametersOf(function))
    if (nameOf(parameter) == name)
      types.push_back(lambda.related(typeOf(parameter)));
  if (types.empty() && isLambda(parentOf(function)))
    for (const Field &outer : lambda.related(parentOf(function))->fields())
      if (outer.type && outer.name == packElement(name, types.size()))
        types.push_back(outer.type);
  return types;
}

/// Whether the only element of a pack is called `name`. It looks like any other variable.
bool isPackOfOne(const CxxType &lambda, llvm::StringRef name) {
  Die function = enclosingFunction(lambda);
  std::vector<Die> parameters = parametersOf(function);
  if (parameters.empty() || nameOf(parameters.back()) != name)
    return false;
  std::vector<Die> generics = templateParametersOf(function);
  return !generics.empty() &&
         childrenOf(generics.back(), DW_TAG_template_type_parameter).size() == 1 &&
         llvm::Regex("Dp[ORKP]*(T[0-9]*|S[0-9A-Z]*)_$").match(linkageNameOf(function));
}

/// Clang describes each element of a captured pack as if it were the first. The others are laid
/// out again from the pack's own types, and believed only if they fill the room up to `next`.
void repairPack(const CxxType &lambda, llvm::MutableArrayRef<Field> pack, const Field *next) {
  std::string name = pack[0].name;
  std::vector<TypeRef> types = packTypes(lambda, name);
  bool isKnown = types.size() == pack.size() &&
                 types[0]->withoutReference()->die == pack[0].type->withoutReference()->die;
  uint64_t end = pack[0].offset;
  for (size_t index = 0; isKnown && index < pack.size(); ++index) {
    TypeRef type = types[index]->withoutReference();
    if (pack[0].type->kind == Kind::Reference)
      type = lambda.runtime.type(type->image, type->declared, {.isReference = true});
    isKnown = type->isSized();
    if (!isKnown)
      break;
    pack[index].type = type;
    pack[index].offset = alignUp(end, type->extent().alignment);
    end = pack[index].offset + type->extent().size;
  }
  uint64_t limit = next ? next->offset : toUnsigned(lambda.die.find(DW_AT_byte_size), 0);
  isKnown = isKnown && end <= limit &&
            (limit - end) < uint64_t{1} << std::countr_zero(limit | uint64_t{1} << 32);
  for (size_t index = 0; index < pack.size(); ++index) {
    pack[index].name = packElement(name, index);
    if (!isKnown && index > 0)
      pack[index] = {.name = pack[index].name,
                     .unavailable = "Clang's debug information describes only the first element of "
                                    "this pack. GCC's describes them all"};
  }
}

void nameCaptures(const CxxType &lambda, llvm::MutableArrayRef<Field> fields) {
  if (lambda.die.getTag() == DW_TAG_structure_type) {
    for (Field &field : fields)
      if (field.name.starts_with("__"))
        field.name.erase(0, 2);
    return;
  }
  while (!fields.empty()) {
    auto same = fields.take_while([&](const Field &field) { return field.name == fields[0].name; });
    fields = fields.drop_front(same.size());
    if (same.size() > 1 && !same[0].name.empty())
      repairPack(lambda, same, fields.empty() ? nullptr : fields.data());
    else if (isPackOfOne(lambda, same[0].name))
      same[0].name = packElement(same[0].name, 0);
  }
}

Place placeOf(const Field &field, const Place &object) {
  if (field.expression.empty())
    return object + field.offset;
  std::optional<Address> address = object.address();
  if (!address)
    fail("optimised out: a virtual base is found through an object's address, and it has none");
  std::vector<uint8_t> expression{DW_OP_const8u};
  llvm::append_range(expression, bytesOf(*address));
  llvm::append_range(expression, field.expression);
  return evaluateLocation(expression, {field.type->runtime.memory});
}

Place bitsOf(const Field &field, const Place &place) {
  std::array<uint64_t, 3> words{};
  if (field.bitSize > 128)
    fail("a bit-field of {0} bits is not supported", field.bitSize);
  place.read(field.type->runtime.memory,
             bytesOf(words).first((field.bitOffset + field.bitSize + 7) / 8));
  llvm::APInt bits = llvm::APInt(192, words).extractBits(field.bitSize, field.bitOffset);
  bits = field.type->isSigned() ? bits.sext(128) : bits.zext(128);
  return Place::ofWords({bits.getRawData()[0], bits.getRawData()[1]});
}

class MemberCollector {
public:
  void add(const CxxType &type, const Place &place) {
    constexpr unsigned maxClasses = 4096;
    Nested nested(type.runtime.depth);
    if (++classes > maxClasses)
      fail("{0} has more base classes than are supported", type.name());
    for (const Field &field : type.fields()) {
      if (!field.name.empty() || !field.type || field.type->kind != Kind::Class)
        slots.push_back(slotOf(field, place));
      else if (field.expression.empty() || virtualBases.insert(field.type->name()).second)
        addPart(field, place);
    }
  }

  std::vector<Slot> slots;

private:
  /// A base that has a reader of its own, or no definition, stays one member.
  void addPart(const Field &field, const Place &place) {
    Slot part = slotOf(field, place);
    if (part.unavailable.empty() && !hasReader(*field.type) && field.type->definition()) {
      add(*field.type, part.place);
      return;
    }
    part.name = withoutArguments(nameOf(field.type->die));
    slots.push_back(std::move(part));
  }

  std::set<std::string> virtualBases;
  unsigned classes = 0;
};

} // namespace

std::vector<Field> readFields(const CxxType &definition) {
  std::vector<Field> fields;
  for (Die child : definition.die.children()) {
    bool isMember = child.getTag() == DW_TAG_member && !hasAttribute(child, DW_AT_declaration) &&
                    !nameOf(child).starts_with("_vptr");
    if (isMember || child.getTag() == DW_TAG_inheritance)
      fields.push_back(readField(definition, child));
  }
  if (definition.kind == Kind::Lambda)
    nameCaptures(definition, fields);
  return fields;
}

Slot slotOf(const Field &field, const Place &object) {
  Slot slot{.name = field.name, .type = field.type, .unavailable = field.unavailable};
  if (!field.type)
    return slot;
  try {
    slot.place = placeOf(field, object);
    if (field.bitSize > 0)
      slot.place = bitsOf(field, slot.place);
  } catch (const Error &error) {
    slot.unavailable = error.what();
  }
  return slot;
}

std::vector<Slot> membersOf(const CxxType &type, const Place &place) {
  MemberCollector collector;
  collector.add(type, place);
  return std::move(collector.slots);
}

std::optional<Place> asBase(const CxxType &type, const Place &place, const CxxType &base) {
  Nested nested(type.runtime.depth);
  if (!type.definition() || !base.definition())
    return std::nullopt;
  if (type.definition()->name() == base.definition()->name())
    return place;
  for (const Field &field : type.fields())
    if (auto found = field.isBase ? asBase(*field.type, placeOf(field, place), base) : std::nullopt)
      return found;
  return std::nullopt;
}

} // namespace closure::cxx
