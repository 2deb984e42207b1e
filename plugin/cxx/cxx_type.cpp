#include "cxx/cxx_type.h"

#include "cxx/callables.h"
#include "cxx/library.h"
#include "cxx/references.h"
#include "cxx/runtime.h"
#include "cxx/spelling.h"
#include "cxx/values.h"

#include <bit>
#include <deque>

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

/// Beyond this, a size or a count is damage.
constexpr uint64_t maxSize = uint64_t{1} << 47;

Kind kindOf(Die die) {
  switch (die ? die.getTag() : DW_TAG_null) {
  case DW_TAG_base_type:
  case DW_TAG_unspecified_type: return Kind::Scalar;
  case DW_TAG_enumeration_type: return Kind::Enum;
  case DW_TAG_pointer_type: return blockFunctionType(typeOf(die)) ? Kind::Block : Kind::Pointer;
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type: return Kind::Reference;
  case DW_TAG_ptr_to_member_type: return Kind::MemberPointer;
  case DW_TAG_array_type: return Kind::Array;
  case DW_TAG_subroutine_type: return Kind::Function;
  case DW_TAG_class_type:
  case DW_TAG_structure_type:
  case DW_TAG_union_type: return isLambda(die) ? Kind::Lambda : Kind::Class;
  default: return Kind::Void;
  }
}

template <class T, class Compute> const T &remember(std::optional<T> &known, Compute compute) {
  if (!known)
    known = compute();
  return *known;
}

uint64_t statedAlignment(Die die) {
  uint64_t alignment = toUnsigned(die.find(DW_AT_alignment), 1);
  return std::has_single_bit(alignment) && alignment < maxSize ? alignment : 1;
}

/// A destructor, or a constructor that copies or moves, which somebody wrote.
bool isWrittenSpecialMember(Die method, Die owner) {
  if (flagOf(method, DW_AT_artificial) || flagOf(method, DW_AT_deleted) ||
      toUnsigned(method.find(DW_AT_defaulted), 0) == DW_DEFAULTED_in_class)
    return false;
  if (nameOf(method).starts_with("~"))
    return true;
  std::vector<Die> parameters = parametersOf(method);
  return nameOf(method) == withoutArguments(nameOf(owner)) && parameters.size() == 2 &&
         kindOf(unqualified(typeOf(parameters[1]))) == Kind::Reference &&
         unqualified(typeOf(unqualified(typeOf(parameters[1])))) == owner;
}

} // namespace

CxxType::CxxType(Runtime &runtime, Image &image, Die declared, Derivation derivation)
    : runtime(runtime), image(image), declared(declared), die(unqualified(declared)),
      derivation(derivation), kind(derivation.isReference ? Kind::Reference : kindOf(die)) {}

std::string CxxType::name() const {
  return remember(knownName, [&] {
    if (derivation.isReference)
      return tidy(typeNameOf(declared) + "&");
    std::string text = typeNameOf(declared);
    for (uint32_t dropped = 0; dropped < derivation.dimension; ++dropped)
      if (size_t bracket = text.find('['); bracket != std::string::npos)
        text.erase(bracket, text.find(']', bracket) + 1 - bracket);
    return text;
  });
}

Node CxxType::open(const Place &place, Reader &reader) const {
  return openValue(*this, place, reader);
}

void CxxType::listReferences(References &references) const {
  cxx::listReferences(*this, references);
}

bool CxxType::isCallable() const {
  TypeRef type = withoutReference();
  if (type->kind == Kind::Pointer || type->kind == Kind::MemberPointer)
    return type->target()->kind == Kind::Function;
  return type->kind == Kind::Lambda || type->kind == Kind::Block || type->kind == Kind::Function ||
         isCallableClass(*type);
}

TypeRef CxxType::related(Die other) const { return runtime.type(image, other); }

TypeRef CxxType::target() const {
  if (derivation.isReference)
    return related(declared);
  if (kind == Kind::Array &&
      derivation.dimension + 1 < childrenOf(die, DW_TAG_subrange_type).size())
    return runtime.type(image, die, {.dimension = derivation.dimension + 1});
  return related(typeOf(die));
}

std::optional<uint64_t> CxxType::count() const {
  std::vector<Die> ranges = childrenOf(die, DW_TAG_subrange_type);
  return derivation.dimension < ranges.size() ? countOf(ranges[derivation.dimension])
                                              : std::nullopt;
}

Extent CxxType::extent() const {
  return remember(knownExtent, [&] {
    Nested nested(runtime.depth);
    Extent extent = computeExtent();
    if (extent.size > maxSize)
      fail("the debug information gives {0} a size that is not valid", name());
    return extent;
  });
}

Extent CxxType::computeExtent() const {
  switch (kind) {
  case Kind::Void: fail("{0} has no size", name());
  case Kind::Function: return {1, 1};
  case Kind::Pointer:
  case Kind::Reference:
  case Kind::Block: return {wordSize, wordSize};
  case Kind::MemberPointer: return {(isCallable() ? 2 : 1) * wordSize, wordSize};
  case Kind::Array: {
    Extent element = target()->extent();
    uint64_t size = llvm::SaturatingMultiply(element.size, count().value_or(0));
    return {size, flagOf(die, DW_AT_GNU_vector) ? std::bit_floor(size | 1) : element.alignment};
  }
  case Kind::Scalar:
  case Kind::Enum: {
    if (kind == Kind::Enum && !hasAttribute(die, DW_AT_byte_size))
      return target()->extent();
    uint64_t size = toUnsigned(die.find(DW_AT_byte_size), wordSize);
    bool isComplex = toUnsigned(die.find(DW_AT_encoding)) == DW_ATE_complex_float;
    return {size, std::bit_floor((isComplex ? size / 2 : size) | 1)};
  }
  case Kind::Class:
  case Kind::Lambda: break;
  }
  if (hasAttribute(die, DW_AT_declaration)) {
    if (std::optional<Extent> known = libraryExtent(*this))
      return *known;
    fields();
    return definition()->extent();
  }
  uint64_t size = toUnsigned(die.find(DW_AT_byte_size), 0);
  return {size, std::max(statedAlignment(die), classAlignment(size))};
}

/// DWARF gives an alignment only where the source does, and does not say that a class is packed.
uint64_t CxxType::classAlignment(uint64_t size) const {
  uint64_t alignment = isPolymorphic() ? wordSize : 1;
  for (Die member : childrenOf(die, DW_TAG_member))
    if (!hasAttribute(member, DW_AT_declaration))
      alignment = std::max(alignment, statedAlignment(member));
  uint64_t limit = uint64_t{1} << std::countr_zero(size | maxSize);
  for (const Field &field : fields()) {
    std::optional<Extent> extent =
        field.type && field.type->isSized() ? std::optional(field.type->extent()) : std::nullopt;
    uint64_t own = extent ? extent->alignment : wordSize;
    alignment = std::max(alignment, own);
    if (field.bitSize == 0 && field.offset % own != 0)
      limit = std::min(limit, uint64_t{1} << std::countr_zero(field.offset));
  }
  return std::min(alignment, limit);
}

bool CxxType::isSized() const {
  return kind != Kind::Void &&
         (kind != Kind::Class || knownExtent || libraryExtent(*this) || definition());
}

TypeRef CxxType::definition() const {
  return remember(knownDefinition, [&]() -> TypeRef {
    if (kind != Kind::Class && kind != Kind::Lambda)
      return nullptr;
    if (!hasAttribute(die, DW_AT_declaration))
      return related(die);
    return nameOf(die).empty() ? nullptr : runtime.findClass(image, tidy(fullNameOf(die)));
  });
}

const std::vector<Field> &CxxType::fields() const {
  TypeRef defined = definition();
  if (!defined)
    fail("the debug information declares {0} but does not define it. Build its code with -g, or "
         "this file with -fstandalone-debug",
         name());
  return remember(defined->knownFields, [&] {
    Nested nested(runtime.depth);
    return readFields(*defined);
  });
}

std::optional<Field> CxxType::findField(llvm::StringRef name) const {
  constexpr unsigned maxSearched = 256;
  std::deque<std::pair<TypeRef, uint64_t>> queue{{this, 0}};
  for (unsigned searched = 0; !queue.empty() && searched < maxSearched; ++searched) {
    auto [owner, start] = queue.front();
    queue.pop_front();
    if (!owner->definition())
      continue;
    for (Field field : owner->fields()) {
      field.offset += start;
      if (field.name == name)
        return field;
      if (field.type && field.type->kind == Kind::Class && field.expression.empty())
        queue.emplace_back(field.type, field.offset);
    }
  }
  return std::nullopt;
}

TypeRef CxxType::argument(unsigned index) const {
  Nested nested(runtime.depth);
  std::vector<Die> parameters = templateParametersOf(die);
  if (!parameters.empty())
    return index < parameters.size() ? related(typeOf(parameters[index])) : nullptr;
  TypeRef defined = definition();
  return defined && defined->die != die ? defined->argument(index) : nullptr;
}

const std::string &CxxType::templateName() const {
  return remember(knownTemplateName,
                  [&] { return kind == Kind::Class ? templateNameOf(die) : std::string(); });
}

Library CxxType::library() const {
  llvm::StringRef scope = nameOf(parentOf(die));
  if (scope == "std" || scope == "__cxx11" || scope == "__n4861")
    return Library::Gnu;
  return scope == "__1" || scope == "__ndk1" ? Library::Llvm : Library::Any;
}

bool CxxType::isSigned() const {
  Die base = kind == Kind::Enum && typeOf(die) ? unqualified(typeOf(die)) : die;
  uint64_t encoding = toUnsigned(base.find(DW_AT_encoding), DW_ATE_signed);
  return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

bool CxxType::isPolymorphic() const {
  return remember(knownPolymorphic, [&] {
    Nested nested(runtime.depth);
    if (kind != Kind::Class || !definition())
      return false;
    return llvm::any_of(childrenOf(definition()->die, DW_TAG_member),
                        [](Die member) { return nameOf(member).starts_with("_vptr"); }) ||
           llvm::any_of(fields(), [](const Field &field) {
             return field.isBase && (!field.expression.empty() || field.type->isPolymorphic());
           });
  });
}

bool CxxType::isObjectiveC() const {
  return kind == Kind::Class &&
         (hasAttribute(die, DW_AT_APPLE_runtime_class) || nameOf(die) == "objc_object");
}

bool CxxType::isTrivial() const {
  return remember(knownTrivial, [&] {
    Nested nested(runtime.depth);
    if (kind == Kind::Array)
      return target()->isTrivial();
    if (kind != Kind::Class && kind != Kind::Lambda)
      return true;
    if (!definition())
      return false;
    Die defined = definition()->die;
    if (std::optional<uint64_t> passing = toUnsigned(defined.find(DW_AT_calling_convention)))
      return passing == DW_CC_pass_by_value;
    return !isPolymorphic() &&
           llvm::none_of(childrenOf(defined, DW_TAG_subprogram),
                         [&](Die method) { return isWrittenSpecialMember(method, defined); }) &&
           llvm::all_of(fields(),
                        [](const Field &field) { return field.type && field.type->isTrivial(); });
  });
}

} // namespace closure::cxx
