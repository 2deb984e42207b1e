#include "cxx/library.h"

#include "core/words.h"
#include "cxx/any.h"
#include "cxx/callables.h"
#include "cxx/containers.h"
#include "cxx/coroutines.h"
#include "cxx/runtime.h"
#include "cxx/smart_pointers.h"
#include "cxx/spelling.h"
#include "cxx/values.h"

namespace closure::cxx {
namespace {

/// Without DWARF's template parameters, which a declaration lacks.
uint64_t characterWidth(const CxxType &type) {
  std::string name = fullNameOf(type.die);
  std::vector<llvm::StringRef> arguments = argumentsOf(name);
  llvm::StringRef character = arguments.empty() ? "" : arguments[0];
  if (character == "wchar_t" || character == "char32_t")
    return 4;
  if (character == "char16_t")
    return 2;
  return character == "char" ? 1 : requireArgument(type).extent().size;
}

Node stringNode(const CxxType &type, const Place &place, Reader &reader) {
  uint64_t width = characterWidth(type);
  StringStorage storage = readString(reader.memory, place, type.library(), width);
  Node node = textNode(reader, storage.text, storage.length, width);
  node.explain = [=, &type, head = node.value.head](Sketch &sketch) {
    sketch.part(place, type.extent().size, "string", head);
    if (!storage.buffer)
      return;
    sketch.region("buffer", storage.buffer->begin, storage.buffer->size());
    sketch.part(storage.text, (storage.length + 1) * width, "text", head);
  };
  return node;
}

Node stringViewNode(const CxxType &type, const Place &place, Reader &reader) {
  bool lengthIsFirst = type.library() == Library::Gnu;
  Address text = (place + (lengthIsFirst ? wordSize : 0)).word(reader.memory);
  uint64_t length = (place + (lengthIsFirst ? 0 : wordSize)).word(reader.memory);
  return textNode(reader, Place::at(text), length, characterWidth(type));
}

Node stdArrayNode(const CxxType &type, const Place &place, Reader &) {
  const CxxType &elements = typeIn(requireField(type, place, {"_M_elems", "__elems_"}));
  // An empty array has a stand-in for its elements.
  if (elements.kind != Kind::Array || tidy(fullNameOf(type.die)).ends_with(", 0>"))
    return Node::sequence(Shape::Elements, 0, nullptr);
  return Node::elements(*elements.target(), place, elements.count().value_or(0));
}

Node fieldsNode(std::vector<Slot> slots) {
  Node node;
  node.setChildren(Shape::Fields, std::move(slots));
  return node;
}

Node pairNode(const CxxType &type, const Place &place, Reader &) {
  return fieldsNode({requireField(type, place, {"first"}), requireField(type, place, {"second"})});
}

Node tupleNode(const CxxType &type, const Place &place, Reader &) {
  return fieldsNode(tupleElements(type, place));
}

Node optionalNode(const CxxType &type, const Place &place, Reader &reader) {
  Slot value = requireField(type, place, {"_M_value", "__val_"});
  auto engaged =
      requireField(type, place, {"_M_engaged", "__engaged_"}).place.read<uint8_t>(reader.memory);
  if (engaged > 1)
    fail("this optional is not initialised, or is damaged");
  Node node = engaged ? innerNode(typeIn(value), value.place, reader) : Node::leaf("nullopt");
  node.value.isCallable |= value.type->isCallable();
  return engaged ? leadingTo(std::move(node), typeIn(value), value.place) : node;
}

Node atomicNode(const CxxType &type, const Place &place, Reader &reader) {
  // A smart pointer's has a lock among its bits.
  TypeRef value = type.argument(0);
  return value && value->kind != Kind::Class ? innerNode(*value, place, reader)
                                             : fieldsNode(membersOf(type, place));
}

Node variantNode(const CxxType &type, const Place &place, Reader &reader) {
  Slot tag = variantTag(type, place);
  std::optional<Slot> held =
      variantAlternative(type, place, tag.place.number(reader.memory, tag.type->extent().size));
  if (!held)
    return Node::leaf("valueless");
  Node node = innerNode(typeIn(*held), held->place, reader);
  if (node.value.dynamicType.empty())
    node.value.dynamicType = held->type->name();
  return node;
}

Node referenceWrapperNode(const CxxType &type, const Place &place, Reader &reader) {
  TypeRef target = typeIn(requireField(type, place, {"_M_data", "__f_"})).target();
  TypeRef reference = type.runtime.type(target->image, target->declared, {.isReference = true});
  return innerNode(*reference, place, reader);
}

Node placeholderNode(const CxxType &type, const Place &, Reader &) {
  return Node::leaf("_" + llvm::join(argumentsOf(tidy(fullNameOf(type.die))), ""));
}

struct LibraryClass {
  llvm::StringRef name;
  Node (*open)(const CxxType &, const Place &, Reader &);
  /// The size that the reader relies on, in libstdc++ and in libc++. Zero for any.
  uint64_t gnuSize = 0;
  uint64_t llvmSize = 0;
};

constexpr std::array<LibraryClass, 18> classes{{
    {"std::basic_string", stringNode, 32, 24},
    {"std::basic_string_view", stringViewNode, 16, 16},
    {"std::array", stdArrayNode},
    {"std::pair", pairNode},
    {"std::tuple", tupleNode},
    {"std::optional", optionalNode},
    {"std::variant", variantNode},
    {"std::any", anyNode, 16, 32},
    {"std::reference_wrapper", referenceWrapperNode, 8, 8},
    {"std::unique_ptr", uniquePointerNode},
    {"std::shared_ptr", sharedPointerNode, 16, 16},
    {"std::weak_ptr", sharedPointerNode, 16, 16},
    {"boost::shared_ptr", sharedPointerNode},
    {"boost::weak_ptr", sharedPointerNode},
    {"std::atomic", atomicNode},
    {"std::coroutine_handle", coroutineNode, 8, 8},
    {"std::_Placeholder", placeholderNode},
    {"std::placeholders::__ph", placeholderNode},
}};

uint64_t expectedSize(const LibraryClass &known, const CxxType &type) {
  return type.library() == Library::Gnu ? known.gnuSize : known.llvmSize;
}

const LibraryClass *libraryClassOf(const CxxType &type) {
  const auto *known =
      std::ranges::find(classes, llvm::StringRef(type.templateName()), &LibraryClass::name);
  if (known == classes.end())
    return nullptr;
  uint64_t size = expectedSize(*known, type);
  if (size == 0)
    return known;
  // libstdc++'s old string is the one outside __cxx11.
  bool isOldString = known->open == stringNode && nameOf(parentOf(type.die)) == "std";
  return !isOldString && hasLibrarySize(type, size) ? known : nullptr;
}

void addTupleElements(const CxxType &type, const Place &place, std::vector<Slot> &elements) {
  Nested nested(type.runtime.depth);
  llvm::StringRef name = withoutArguments(nameOf(type.die));
  if (name != "_Head_base" && name != "__tuple_leaf" && name != "Storage") {
    for (const Field &field : type.fields())
      addTupleElements(*field.type, place + field.offset, elements);
    return;
  }
  // An empty element is a base class, and any other the only member.
  if (type.fields().empty())
    fail("the debug information does not describe this tuple's elements");
  elements.push_back(slotOf(type.fields().back(), place));
}

} // namespace

bool hasLibrarySize(const CxxType &type, uint64_t size) {
  if (type.library() == Library::Any)
    return false;
  if (auto stated = llvm::dwarf::toUnsigned(type.die.find(llvm::dwarf::DW_AT_byte_size)))
    return stated == size;
  // A name that has lost all of its default arguments has no allocator or comparer to add to it.
  std::string name = tidy(fullNameOf(type.die));
  if (argumentsOf(name).size() <= (llvm::StringRef(type.templateName()).ends_with("map") ? 2 : 1))
    return true;
  return type.definition() && hasLibrarySize(*type.definition(), size);
}

bool hasReader(const CxxType &type) {
  return libraryClassOf(type) || containerLayoutOf(type) || isCallableClass(type);
}

std::optional<Node> openLibraryValue(const CxxType &type, const Place &place, Reader &reader) {
  if (const LibraryClass *known = libraryClassOf(type))
    return known->open(type, place, reader);
  if (const ContainerLayout *layout = containerLayoutOf(type))
    return containerNode(*layout, type, place);
  if (isCallableClass(type))
    return callableNode(type, place, reader);
  return std::nullopt;
}

std::optional<Extent> libraryExtent(const CxxType &type) {
  uint64_t size = 0;
  if (const LibraryClass *known = libraryClassOf(type))
    size = expectedSize(*known, type);
  else if (const ContainerLayout *layout = containerLayoutOf(type))
    size = layout->size;
  else if (std::vector<const Wrapper *> rows = wrappersOf(type); !rows.empty())
    return rows[0]->extent;
  return size ? std::optional(Extent{size, wordSize}) : std::nullopt;
}

std::vector<Slot> tupleElements(const CxxType &tuple, const Place &place) {
  std::vector<Slot> elements;
  addTupleElements(tuple, place, elements);
  // libstdc++ derives from the rest of the tuple first.
  if (tuple.library() == Library::Gnu)
    std::ranges::reverse(elements);
  for (auto [index, element] : llvm::enumerate(elements))
    element.name = std::to_string(index);
  return elements;
}

Slot variantTag(const CxxType &variant, const Place &place) {
  return requireField(variant, place, {"_M_index", "__index", "__index_"});
}

std::optional<Slot> variantAlternative(const CxxType &variant, const Place &place, uint64_t index) {
  uint64_t size = variantTag(variant, place).type->extent().size;
  if (size <= wordSize && index == llvm::maskTrailingOnes<uint64_t>(size * 8))
    return std::nullopt;
  // Both libraries keep the alternatives in a union of the first one and a union of the rest.
  Slot rest = requireField(variant, place, {"_M_u", "__data"});
  auto own = [&](llvm::StringRef gnu, llvm::StringRef llvm) {
    for (const Field &field : typeIn(rest).fields())
      if (field.name == gnu || field.name == llvm)
        return slotOf(field, rest.place);
    fail("this variant has no alternative {0}: it is not initialised, or is damaged", index);
  };
  constexpr uint64_t maxAlternatives = 4096;
  for (uint64_t skipped = 0; skipped < std::min(index, maxAlternatives); ++skipped)
    rest = own("_M_rest", "__tail");
  rest = own("_M_first", "__head");
  return Slot{.type = variant.library() == Library::Gnu ? &requireArgument(typeIn(rest))
                                                        : own("", "__value").type,
              .place = rest.place};
}

Slot requireField(const CxxType &type, const Place &place,
                  std::initializer_list<const char *> names) {
  type.fields();
  // The other library's names may be those of the user's own members, deeper inside.
  llvm::ArrayRef<const char *> wanted = names;
  if (wanted.size() > 1 && type.library() != Library::Any)
    wanted = type.library() == Library::Gnu ? wanted.take_front() : wanted.drop_front();
  for (const char *name : wanted)
    if (std::optional<Field> field = type.findField(name); field && field->type)
      return slotOf(*field, place);
  fail("this version of {0} is not supported: it has no member {1}", type.templateName(),
       wanted[0]);
}

const CxxType &requireArgument(const CxxType &type, unsigned index) {
  TypeRef argument = type.argument(index);
  if (!argument)
    fail("the debug information does not say what {0} holds. Build with -fstandalone-debug",
         type.name());
  return *argument;
}

} // namespace closure::cxx
