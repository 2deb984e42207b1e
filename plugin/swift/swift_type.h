// What every Swift type has: a spelling, a layout, and the bit patterns that it leaves to enums.
#pragma once

#include "core/type.h"

#include <atomic>

namespace closure::swift {

class Runtime;
class SwiftType;
struct Nominal;

/// Types are owned by the Runtime, and equal types are the same object.
using TypeRef = const SwiftType *;
using Types = std::vector<TypeRef>;

/// The arguments of generic parameters, by depth and then by index. Null where not known.
using Bindings = std::vector<Types>;

void bind(Bindings &bindings, uint64_t depth, uint64_t index, TypeRef type);
TypeRef boundTo(const Bindings &bindings, uint64_t depth, uint64_t index);

struct Layout {
  uint64_t size = 0;
  uint64_t alignment = 1;
  /// Bit patterns that are no value of the type. An enum around it numbers its cases with them.
  uint32_t extraInhabitants = 0;
  /// Holds no reference.
  bool isTrivial = true;
  /// Never passed in registers: it has a weak reference or an existential's buffer in it.
  bool isAddressOnly = false;
  /// One strong reference and nothing else. A closure that captures only this needs no context.
  bool isSingleReference = false;
  /// Each takes a register of its own, although it is less than a word.
  unsigned narrowFloats = 0;

  uint64_t stride() const { return Extent{size, alignment}.stride(); }

  /// Adds a field at the end, and returns its offset.
  uint64_t append(const Layout &member);

  /// Takes on the traits of something stored within, but not its size.
  void include(const Layout &member);

  static Layout trivial(uint64_t size, uint32_t extraInhabitants = 0);
  /// Of `words` words, one of which is a pointer that is never in the first page.
  static Layout pointers(uint64_t words, bool isTrivial);
  static Layout reference();
};

class SwiftType : public Type {
public:
  enum class Kind : uint8_t {
    Unknown,
    Value,
    Tuple,
    Optional,
    Class,
    Function,
    Existential,
    ClassExistential,
    Metatype,
    Weak,
    Unowned,
    UnownedUnsafe,
    Box
  };

  struct Identity {
    Kind kind = Kind::Value;
    std::string spelling;
    /// The same for two types that differ only in what lowering loses: labels and signatures.
    /// It has a `?` where a part is not known.
    std::string erased;
    /// Tells apart types that agree in all else.
    std::string variant;
    /// Generic arguments, elements, or the one type that is wrapped.
    Types arguments;
    const Nominal *nominal = nullptr;
  };

  SwiftType(Runtime &runtime, Identity identity);

  std::string name() const final { return id.spelling; }
  Extent extent() const final { return {layout().size, layout().alignment}; }

  /// Throws if it is not known, or if the runtime has measured another size.
  const Layout &layout() const;
  /// Null where `layout` would throw.
  const Layout *knownLayout() const;
  bool isEmpty() const { return knownLayout() && layout().size == 0; }
  bool isSingleReference() const { return knownLayout() && layout().isSingleReference; }

  /// Which extra inhabitant lies at `place`, or nothing if a value does. Once the layout is known,
  /// any thread may ask.
  virtual std::optional<uint32_t> extraInhabitant(const Place &place, Memory &source) const;

  bool is(Kind kind) const { return id.kind == kind; }
  bool isFullyKnown() const { return id.erased.find('?') == std::string::npos; }
  /// False only if the two are certainly different types.
  bool mayBe(const SwiftType &other) const;
  /// The type inside all optionals.
  const SwiftType &unwrapped() const;
  /// The spelling, in parentheses if a suffix would bind to a part of it.
  std::string operand() const;

  /// Records the size that the type's metadata gives, as a check on the computed one.
  void measure(uint64_t size) const { measured = size; }

  const Identity id;
  Runtime &runtime;

protected:
  virtual Layout computeLayout() const = 0;
  /// For a pointer at `place`: a word in the first page is an extra inhabitant.
  std::optional<uint32_t> pointerInhabitant(const Place &place, Memory &source) const;
  /// The node of `inner`, under this type's name.
  Node openAs(const Type &inner, const Place &place, Reader &reader) const;

  Memory &memory;

private:
  mutable std::optional<Layout> computed;
  mutable std::string failure;
  static constexpr uint64_t unmeasured = UINT64_MAX;
  mutable std::atomic<uint64_t> measured = unmeasured;
};

/// A stored property, an element of a tuple, or a slot of a context.
struct Field {
  std::string name;
  TypeRef type = nullptr;
  /// Empty if this field or one before it has a layout that is not known.
  std::optional<uint64_t> offset;

  Slot slotIn(const Place &whole) const;
};

/// Appends the fields to `whole` for as long as their layouts are known. True if all are.
bool placeFields(std::vector<Field> &fields, Layout &whole);

/// The fields of the value at `whole`. They must outlive the node.
Node fieldsNode(const std::vector<Field> &fields, const Place &whole);

/// `<Int,String>` as erased types, or nothing if there are none.
std::string erasedList(const Types &types);

} // namespace closure::swift
