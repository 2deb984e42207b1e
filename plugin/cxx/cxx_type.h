// A type of C, C++ or Objective-C, read from DWARF.
#pragma once

#include "core/type.h"
#include "cxx/dies.h"
#include "debuginfo/program.h"

namespace closure::cxx {

class CxxType;
class Runtime;
using TypeRef = const CxxType *;

enum class Kind : uint8_t {
  Void,
  Scalar,
  Enum,
  Pointer,
  Reference,
  MemberPointer,
  Block,
  Array,
  Function,
  Class,
  Lambda,
};

/// Whose standard library a type belongs to.
enum class Library : uint8_t { Any, Gnu, Llvm };

/// A data member, a capture or a base class.
struct Field {
  /// Empty for a base class, and for an anonymous struct or union.
  std::string name;
  TypeRef type = nullptr;
  uint64_t offset = 0;
  /// For a bit-field: its width, and its first bit within the byte at `offset`.
  uint32_t bitSize = 0;
  uint32_t bitOffset = 0;
  bool isBase = false;
  /// It was declared with `alignas`.
  bool isAligned = false;
  /// For a virtual base: the DWARF expression that finds it, given the object's address.
  llvm::ArrayRef<uint8_t> expression;
  /// Why its type and offset are not known.
  std::string unavailable;
};

class CxxType final : public Type {
public:
  /// A type that has no entry of its own.
  struct Derivation {
    /// A row of an array: how many of the array's dimensions are left out.
    uint32_t dimension = 0;
    bool isReference = false;

    auto operator<=>(const Derivation &) const = default;
  };

  CxxType(Runtime &runtime, Image &image, Die declared, Derivation derivation);

  std::string name() const override;
  Extent extent() const override;
  Node open(const Place &place, Reader &reader) const override;
  bool isCallable() const override;

  /// The type of another entry in the same file.
  TypeRef related(Die other) const;

  /// What a pointer or reference refers to, or an array's element.
  TypeRef target() const;
  /// The target of a reference, or else this type.
  TypeRef withoutReference() const { return kind == Kind::Reference ? target() : this; }
  /// Of an array, if it is known.
  std::optional<uint64_t> count() const;

  /// The same class without typedefs, from a unit that defines it. Null if none does.
  TypeRef definition() const;

  /// A class's bases and members, or a lambda's captures. Throws if it has no definition.
  const std::vector<Field> &fields() const;

  /// The nearest member of this name, in bases and members too, with its offset in this type.
  std::optional<Field> findField(llvm::StringRef name) const;

  /// A template's argument, or null.
  TypeRef argument(unsigned index) const;

  /// `std::vector` for any vector. Empty unless this is a class.
  const std::string &templateName() const;
  Library library() const;

  /// False for `void`, and for a class that is only declared.
  bool isSized() const;
  bool isSigned() const;
  bool isPolymorphic() const;
  bool isObjectiveC() const;
  /// Whether copying or destroying it runs no code.
  bool isTrivial() const;

  Runtime &runtime;
  Image &image;
  /// As it was declared, and without typedefs and qualifiers.
  const Die declared;
  const Die die;
  const Derivation derivation;
  const Kind kind;

private:
  void listReferences(References &references) const override;
  Extent computeExtent() const;
  uint64_t classAlignment(uint64_t size) const;

  mutable std::optional<std::string> knownName;
  mutable std::optional<std::string> knownTemplateName;
  mutable std::optional<Extent> knownExtent;
  mutable std::optional<TypeRef> knownDefinition;
  mutable std::optional<std::vector<Field>> knownFields;
  mutable std::optional<bool> knownPolymorphic;
  mutable std::optional<bool> knownTrivial;
};

/// The fields of a class's definition, as a person would count them.
std::vector<Field> readFields(const CxxType &definition);

/// Where `field` is, in the object at `object`.
Slot slotOf(const Field &field, const Place &object);

/// The members of the object at `place`, inherited ones first.
std::vector<Slot> membersOf(const CxxType &type, const Place &place);

/// Where the base class `base` is in the object at `place`, if it is one or is the class itself.
std::optional<Place> asBase(const CxxType &type, const Place &place, const CxxType &base);

} // namespace closure::cxx
