#include "swift/swift_type.h"

#include "swift/runtime.h"

namespace closure::swift {

void bind(Bindings &bindings, uint64_t depth, uint64_t index, TypeRef type) {
  constexpr uint64_t maxPosition = 256;
  if (depth >= maxPosition || index >= maxPosition)
    return;
  bindings.resize(std::max<size_t>(bindings.size(), depth + 1));
  bindings[depth].resize(std::max<size_t>(bindings[depth].size(), index + 1));
  bindings[depth][index] = type;
}

TypeRef boundTo(const Bindings &bindings, uint64_t depth, uint64_t index) {
  return depth < bindings.size() && index < bindings[depth].size() ? bindings[depth][index]
                                                                   : nullptr;
}

uint64_t Layout::append(const Layout &member) {
  constexpr uint64_t maxSize = uint64_t{1} << 32;
  // A field of no size takes no padding either.
  uint64_t offset = member.size == 0 ? size : alignUp(size, member.alignment);
  if (member.size > 0)
    isSingleReference = size == 0 && member.isSingleReference;
  size = offset + member.size;
  if (size > maxSize)
    fail("a type of more than {0} bytes is not supported", maxSize);
  extraInhabitants = std::max(extraInhabitants, member.extraInhabitants);
  narrowFloats += member.narrowFloats;
  include(member);
  return offset;
}

void Layout::include(const Layout &member) {
  alignment = std::max(alignment, member.alignment);
  isTrivial &= member.isTrivial;
  isAddressOnly |= member.isAddressOnly;
}

Layout Layout::trivial(uint64_t size, uint32_t extraInhabitants) {
  constexpr uint64_t maxAlignment = 16;
  return {size, std::clamp<uint64_t>(llvm::PowerOf2Ceil(size), 1, maxAlignment), extraInhabitants};
}

Layout Layout::pointers(uint64_t words, bool isTrivial) {
  return {words * wordSize, wordSize, leastValidPointer, isTrivial};
}

Layout Layout::reference() {
  Layout layout = pointers(1, false);
  layout.isSingleReference = true;
  return layout;
}

SwiftType::SwiftType(Runtime &runtime, Identity identity)
    : id(std::move(identity)), runtime(runtime), memory(runtime.memory) {
  constexpr size_t maxSpelling = 8192;
  if (std::max(id.spelling.size(), id.erased.size()) > maxSpelling)
    fail("a type's name is longer than {0} characters", maxSpelling);
}

const Layout *SwiftType::knownLayout() const {
  if (!computed && failure.empty()) {
    try {
      Nested nested(runtime.nesting);
      computed = computeLayout();
    } catch (const Error &error) {
      failure = error.what();
    }
  }
  uint64_t size = measured;
  return computed && (size == unmeasured || size == computed->size) ? &*computed : nullptr;
}

const Layout &SwiftType::layout() const {
  if (const Layout *known = knownLayout())
    return *known;
  if (!computed)
    throw Error(failure);
  fail("the layout of {0} is not known: its fields come to {1} bytes, but the program gives it {2}",
       id.spelling, computed->size, measured.load());
}

std::optional<uint32_t> SwiftType::extraInhabitant(const Place &place, Memory &source) const {
  return layout().extraInhabitants == 0 ? std::nullopt : pointerInhabitant(place, source);
}

std::optional<uint32_t> SwiftType::pointerInhabitant(const Place &place, Memory &source) const {
  uint64_t word = place.word(source);
  return word < layout().extraInhabitants ? std::optional<uint32_t>(word) : std::nullopt;
}

Node SwiftType::openAs(const Type &inner, const Place &place, Reader &reader) const {
  Node node = reader.openInside(inner, place);
  node.value.type = name();
  return node;
}

bool SwiftType::mayBe(const SwiftType &other) const {
  // The two must agree as far as both are known.
  size_t known = std::min(id.erased.find('?'), other.id.erased.find('?'));
  return id.erased.compare(0, known, other.id.erased, 0, known) == 0;
}

const SwiftType &SwiftType::unwrapped() const {
  const SwiftType *type = this;
  while (type->is(Kind::Optional))
    type = type->id.arguments[0];
  return *type;
}

std::string SwiftType::operand() const {
  return is(Kind::Function) || id.spelling.starts_with("any ") ? "(" + id.spelling + ")"
                                                               : id.spelling;
}

Slot Field::slotIn(const Place &whole) const {
  if (offset)
    return {name, type, whole + *offset};
  std::string why = "it follows a value whose size is not known";
  try {
    type->layout();
  } catch (const Error &error) {
    why = error.what();
  }
  return {.name = name, .type = type, .unavailable = std::move(why)};
}

bool placeFields(std::vector<Field> &fields, Layout &whole) {
  for (Field &member : fields) {
    if (!member.type->knownLayout())
      return false;
    member.offset = whole.append(member.type->layout());
  }
  return true;
}

Node fieldsNode(const std::vector<Field> &fields, const Place &whole) {
  Node node = Node::sequence(Shape::Fields, fields.size(), [&fields, whole](uint64_t index) {
    return fields[index].slotIn(whole);
  });
  node.brackets = "()";
  return node;
}

std::string erasedList(const Types &types) {
  if (types.empty())
    return "";
  return "<" +
         llvm::join(llvm::map_range(types, [](TypeRef type) { return type->id.erased; }), ",") +
         ">";
}

} // namespace closure::swift
