#include "cxx/values.h"

#include "core/scalars.h"
#include "core/text.h"
#include "core/words.h"
#include "cxx/callables.h"
#include "cxx/library.h"
#include "cxx/runtime.h"
#include "cxx/smart_pointers.h"
#include "cxx/vtables.h"

#include <llvm/Support/ConvertUTF.h>

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

/// `signed char` and `unsigned char` are small numbers, not text.
bool isCharacter(const CxxType &type) {
  return type.kind == Kind::Scalar &&
         llvm::is_contained<llvm::StringRef>({"char", "wchar_t", "char8_t", "char16_t", "char32_t"},
                                             nameOf(type.die));
}

void appendCodePoint(std::string &text, uint64_t code) {
  std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{};
  char *end = bytes.data();
  if (llvm::ConvertCodePointToUTF8(code, end))
    text.append(bytes.data(), end);
  else
    text += "\uFFFD";
}

Node characterNode(const CxxType &type, const Place &place, Reader &reader) {
  uint64_t size = type.extent().size;
  Node node = integerNode(reader.memory, place, size, type.isSigned());
  uint64_t code = place.number(reader.memory, size);
  std::string text;
  if (!isControl(code) && (size > 1 || code < 0x80)) {
    appendCodePoint(text, code);
    node.value.head = (code == '\'' || code == '\\' ? "'\\" : "'") + text + "'";
  }
  return node;
}

Node scalarNode(const CxxType &type, const Place &place, Reader &reader) {
  Memory &memory = reader.memory;
  uint64_t size = type.extent().size;
  if (type.die.getTag() == DW_TAG_unspecified_type)
    return Node::leaf("nullptr");
  if (isCharacter(type))
    return characterNode(type, place, reader);
  switch (toUnsigned(type.die.find(DW_AT_encoding), 0)) {
  case DW_ATE_boolean: return booleanNode(memory, place);
  case DW_ATE_signed:
  case DW_ATE_signed_char:
  case DW_ATE_unsigned:
  case DW_ATE_unsigned_char:
  case DW_ATE_UTF: return integerNode(memory, place, size, type.isSigned());
  case DW_ATE_float:
    // Other formats have these sizes too.
    if (size == 4 || size == 8 || nameOf(type.die) == "long double" ||
        nameOf(type.die) == "_Float16")
      return realNode(memory, place, size);
    break;
  case DW_ATE_complex_float:
    if (size == 8 || size == 16)
      return Node::leaf(format("{0} + {1}i", realNode(memory, place, size / 2).value.head,
                               realNode(memory, place + (size / 2), size / 2).value.head));
  }
  return bytesNode(memory, place, size);
}

Node enumNode(const CxxType &type, const Place &place, Reader &reader) {
  uint64_t size = type.extent().size;
  Node node = integerNode(reader.memory, place, size, type.isSigned());
  uint64_t bits = place.number(reader.memory, size);
  for (Die enumerator : childrenOf(type.die, DW_TAG_enumerator))
    if (auto value = enumerator.find(DW_AT_const_value);
        value && size <= wordSize &&
        (value->getRawUValue() & llvm::maskTrailingOnes<uint64_t>(size * 8)) == bits) {
      node.value.head = node.value.enumCase = nameOf(enumerator).str();
      break;
    }
  return node;
}

/// The characters before the first NUL, of at most `room`.
Node terminatedText(Reader &reader, const Place &place, uint64_t room, uint64_t width) {
  uint64_t length = 0;
  room = std::min(room, std::min(reader.limits.stringLength, reader.limits.text) + 1);
  while (length < room && (place + (length * width)).number(reader.memory, width) != 0)
    ++length;
  return textNode(reader, place, length, width);
}

Node arrayNode(const CxxType &type, const Place &place, Reader &reader) {
  std::optional<uint64_t> count = type.count();
  if (!count)
    fail("the length of this array is not part of its type");
  return leadingTo(isCharacter(*type.target())
                       ? terminatedText(reader, place, *count, type.target()->extent().size)
                       : Node::elements(*type.target(), place, *count),
                   *type.target(), place);
}

/// A formatter for a typedef comes before one for the class.
std::string formattersSummary(const CxxType &type, Address address) {
  auto ask = [&](Image &image, Die die) {
    Die parent = parentOf(die);
    std::string name = fullNameOf(die);
    bool isLocal = name.starts_with("(") || (parent && parent.getTag() == DW_TAG_subprogram);
    return type.runtime.formatters.summary(
        {image.range.begin, name, type.extent().size, isLocal, address});
  };
  Die alias = type.declared.getTag() == DW_TAG_const_type ? typeOf(type.declared) : type.declared;
  std::string summary = alias.getTag() == DW_TAG_typedef ? ask(type.image, alias) : "";
  return summary.empty() ? ask(type.definition()->image, type.definition()->die) : summary;
}

Node classNode(const CxxType &type, const Place &place, Reader &reader) {
  if (std::optional<Node> known = openLibraryValue(type, place, reader))
    return std::move(*known);
  Node node;
  // LLDB's summary of these is only a size, which would hide the container inside.
  bool isContainerAdaptor =
      llvm::is_contained({"std::queue", "std::stack", "std::priority_queue"}, type.templateName());
  if (type.definition() && place.address() && !isContainerAdaptor)
    node.value.head = printable(formattersSummary(type, *place.address()));
  node.setChildren(Shape::Fields, membersOf(type, place));
  node.brackets = node.value.head.empty() ? "()" : nullptr;
  return node;
}

/// Another language reads blocks and Objective-C objects.
std::optional<Node> foreignNode(const CxxType &type, Address address, Reader &reader) {
  std::optional<Slot> slot =
      type.runtime.languages.ask([&](Language &language) { return language.objectAt(address); });
  if (!slot)
    return std::nullopt;
  Node node = reader.open(*slot);
  Value &value = node.value;
  if (!value.closure && value.type != type.target()->name())
    value.dynamicType = value.type;
  value.type.clear();
  value.address.reset();
  return node;
}

Node blockNode(const CxxType &type, const Place &place, Reader &reader) {
  Address address = place.word(reader.memory);
  std::optional<Node> node = address ? foreignNode(type, address, reader) : Node::leaf("nullptr");
  if (!node || (address && !node->value.closure && node->value.unavailable.empty()))
    fail("{0} is not a block: the variable is not initialised, or the block is gone", hex(address));
  std::optional<Signature> &signature = node->value.signature;
  if (std::optional<Signature> declared = signatureOf(blockFunctionType(typeOf(type.die)))) {
    declared->text = typeNameOf(type.die);
    declared->convention = "block";
    declared->escaping = signature ? signature->escaping : std::nullopt;
    signature = declared;
  }
  if (address)
    node->explainFirst([=](Sketch &sketch) { sketch.word(place, "block", hex(address)); });
  return std::move(*node);
}

Node pointerNode(const CxxType &type, const Place &place, Reader &reader) {
  TypeRef target = type.target();
  if (target->kind == Kind::Function)
    return callableNode(type, place, reader);
  Address address = place.word(reader.memory);
  if (address == 0)
    return Node::leaf(target->isObjectiveC() ? "nil" : "nullptr");
  Place start = Place::at(address);
  if (!reader.memory.isReadable(address))
    return leadingTo(Node::leaf(hex(address) + " (not mapped)"), *target, start);
  if (isCharacter(*target))
    return leadingTo(terminatedText(reader, start, UINT64_MAX, target->extent().size), *target,
                     start);
  if (auto object = target->isObjectiveC() ? foreignNode(type, address, reader) : std::nullopt)
    return std::move(*object);
  if (!target->isSized())
    return leadingTo(Node::leaf(hex(address)), *target, start);
  // A pointer may point past an array's end, or to nothing yet, and is still a good pointer.
  std::optional<Node> node;
  if (target->kind == Kind::Class || target->kind == Kind::Lambda)
    node = attempt([&] { return pointeeNode(*target, address, reader); });
  if (!node || (node->value.shape == Shape::Leaf && !target->isCallable()))
    node = leadingTo(Node::elements(*target, start, 1), *target, start);
  if (!target->isCallable() || node->value.head.empty())
    node->value.head = hex(address) + (node->brackets ? "" : " " + node->value.head);
  node->explainFirst([=](Sketch &sketch) {
    sketch.word(place, "pointer", hex(address));
    sketch.region(target->name(), address, target->extent().size);
  });
  return std::move(*node);
}

Node referenceNode(const CxxType &type, const Place &place, Reader &reader) {
  Address address = place.word(reader.memory);
  auto [actual, start] = dynamicObject(*type.target(), address);
  Node node = innerNode(*actual, Place::at(start), reader);
  if (actual != type.target())
    node.value.dynamicType = actual->name();
  node.value.address = address;
  node.explainFirst([=](Sketch &sketch) {
    sketch.word(place, "reference", hex(address));
    sketch.region(actual->name(), start, actual->extent().size);
  });
  return node;
}

Node memberPointerNode(const CxxType &type, const Place &place, Reader &reader) {
  if (type.isCallable())
    return callableNode(type, place, reader);
  return Node::leaf(describeMemberPointer(type, place));
}

} // namespace

Node openValue(const CxxType &type, const Place &place, Reader &reader) {
  switch (type.kind) {
  case Kind::Scalar: return scalarNode(type, place, reader);
  case Kind::Enum: return enumNode(type, place, reader);
  case Kind::Pointer: return pointerNode(type, place, reader);
  case Kind::Reference: return referenceNode(type, place, reader);
  case Kind::MemberPointer: return memberPointerNode(type, place, reader);
  case Kind::Block: return blockNode(type, place, reader);
  case Kind::Array: return arrayNode(type, place, reader);
  case Kind::Function:
  case Kind::Lambda: return callableNode(type, place, reader);
  case Kind::Class: return classNode(type, place, reader);
  case Kind::Void: break;
  }
  fail("the debug information gives it no type that is supported. Build with -g");
}

Node textNode(Reader &reader, const Place &place, uint64_t length, uint64_t width) {
  if (width == 1)
    return reader.text(place, length);
  // One more than the limit lets the reader see that there is more.
  length = std::min(length, std::min(reader.limits.stringLength, reader.limits.text) + 1);
  auto unit = [&](uint64_t index) {
    return (place + (index * width)).number(reader.memory, width);
  };
  std::string text;
  for (uint64_t index = 0; index < length; ++index) {
    uint64_t code = unit(index);
    if (width == 2 && code >> 10 == 0x36 && index + 1 < length && unit(index + 1) >> 10 == 0x37)
      code = 0x10000 + (field<0, 10>(code) << 10) + field<0, 10>(unit(++index));
    appendCodePoint(text, code);
  }
  return reader.text(Place::holding({text.begin(), text.end()}), text.size());
}

Node innerNode(const CxxType &type, const Place &place, Reader &reader) {
  Node node = reader.openInside(type, place);
  node.value.isCallable |= type.isCallable();
  return node;
}

Node pointeeNode(const CxxType &type, Address address, Reader &reader) {
  auto [actual, start] = dynamicObject(type, address);
  Node node = innerNode(*actual, Place::at(start), reader);
  if (actual != &type)
    node.value.dynamicType = actual->name();
  if (node.value.shape == Shape::Fields && node.value.head.empty())
    node.value.head = hex(address);
  if (!node.identity && actual->definition())
    node.identity = {start, actual->definition()};
  node.value.address.reset();
  return leadingTo(std::move(node), *actual, Place::at(start));
}

Node leadingTo(Node node, const CxxType &type, const Place &place) {
  node.pointee = [&type, place] {
    return Slot{.type = &type,
                .place = place,
                .unavailable = type.isSized() ? "" : "its type is not known. Leave the `*` out"};
  };
  return node;
}

Mode modeOf(const CxxType &type, llvm::StringRef name) {
  bool isPointer = type.kind == Kind::Pointer;
  if (type.kind == Kind::Block || (isPointer && type.target()->isObjectiveC()) ||
      isSharedPointer(type))
    return Mode::Strong;
  if (type.kind == Kind::Reference || (isPointer && name == "this") ||
      type.templateName() == "std::reference_wrapper")
    return Mode::Reference;
  return isWeakPointer(type) ? Mode::Weak : Mode::Value;
}

std::vector<Slot> asCaptures(std::vector<Slot> slots) {
  for (Slot &slot : slots) {
    const auto *type = dynamic_cast<TypeRef>(slot.type);
    slot.mode = type ? modeOf(*type, slot.name) : Mode::Value;
    if (slot.mode == Mode::Reference && type->kind == Kind::Pointer)
      treatAsThis(slot);
  }
  return slots;
}

void treatAsThis(Slot &pointer) {
  pointer.mode = Mode::Reference;
  pointer.open = [type = pointer.type, place = pointer.place](Reader &reader) {
    Node node = reader.openInside(*type, place);
    node.value.address = place.word(reader.memory);
    return node;
  };
}

} // namespace closure::cxx
