// Context descriptors: the constant records that name each nominal type and protocol, and say
// what it is nested in and how many generic parameters it has.
#pragma once

#include "debuginfo/program.h"
#include "swift/demangler.h"

namespace closure::swift {

enum class ContextKind : uint8_t {
  Module = 0,
  Extension = 1,
  Anonymous = 2,
  Protocol = 3,
  OpaqueType = 4,
  Class = 16,
  Struct = 17,
  Enum = 18,
};

/// Offsets within a descriptor.
namespace descriptor {
constexpr uint64_t parent = 4;
constexpr uint64_t name = 8;
constexpr uint64_t extendedType = 8;
constexpr uint64_t fields = 16;
constexpr uint64_t payloadCases = 20;
constexpr uint64_t classBounds = 24;
constexpr uint64_t classPositiveWords = 28;
constexpr uint64_t classImmediateMembers = 32;
constexpr uint64_t classFieldCount = 36;
constexpr uint64_t classFieldOffsets = 40;
constexpr uint64_t valueGenerics = 36;
constexpr uint64_t classGenerics = 52;
constexpr uint64_t opaqueGenerics = 8;
} // namespace descriptor

struct GenericHeader {
  uint16_t parameters;
  uint16_t requirements;
  uint16_t keyArguments;
  uint16_t flags;
};

struct Nominal {
  /// A type that this one is nested in, or itself, with the generic parameters that it adds.
  struct Level {
    std::string name;
    unsigned parameters;
  };

  Address descriptor = 0;
  uint32_t flags = 0;
  std::string module;
  std::vector<Level> levels;
  /// One byte of flags for each generic parameter of all levels.
  llvm::ArrayRef<uint8_t> parameters;
  /// Private, or declared in a function. Its name alone may then not be unique.
  bool isHidden = false;

  ContextKind kind() const { return static_cast<ContextKind>(field<0, 5>(flags)); }
  bool isGeneric() const { return field<7, 1>(flags); }
  bool hasResilientSuperclass() const { return field<29, 1>(flags); }
  bool isClassBoundProtocol() const { return !field<16, 1>(flags); }
  /// `Outer.Inner`
  std::string path() const;
};

class Descriptors {
public:
  Descriptors(Program &program, Demangler &demangler) : program(program), demangler(demangler) {}

  /// Throws unless a type's or a protocol's descriptor is there.
  const Nominal &at(Address address);

  /// The type or protocol that a tree names, whatever its generic arguments. Null if no loaded
  /// file describes it, or if several might.
  const Nominal *named(const Tree &bound);

  /// Follows the 32-bit offset at `address`. Null stays null.
  Address relative(Address address) const;
  /// The same, but an odd offset leads to a pointer, which is followed too.
  Address indirectable(Address address) const;

  /// The type whose mangled name the relative pointer at `address` leads to.
  const Tree &mangledTypeAt(Address address);

  /// The type that `some P` number `ordinal` of an opaque descriptor hides.
  const Tree &underlyingType(Address opaque, uint64_t ordinal);

  /// All images, with those whose names suggest `module` first.
  std::vector<Image *> imagesFor(llvm::StringRef module);

  Program &program;
  Demangler &demangler;

private:
  using NameIndex = llvm::DenseMap<llvm::StringRef, llvm::SmallVector<Address, 1>>;

  void addContext(Address address, Nominal &nominal);
  SymbolicReference resolve(uint8_t marker, Address target) const;
  std::optional<Tree> typeBehindAccessor(Address name, llvm::ArrayRef<uint8_t> bytes);
  const NameIndex &namesIn(Image &image);
  bool symbolAgrees(const Nominal &candidate, const Tree &tree);

  std::unordered_map<Address, Nominal> nominals;
  std::unordered_map<Address, Tree> mangledTypes;
  std::unordered_map<Image *, NameIndex> names;
  unsigned nesting = 0;
};

} // namespace closure::swift
