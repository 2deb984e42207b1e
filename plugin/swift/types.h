// Where each kind of Swift type is made. The file that defines a maker also holds the type's
// layout and its reading.
#pragma once

#include "swift/swift_type.h"

#include <llvm/ADT/StringRef.h>

namespace closure::swift {

struct FunctionShape;
struct Tree;

// type_names.cpp

/// Gives what a type alias names, or null.
using AliasExpander = std::function<const Tree *(const Tree &)>;

/// The type that a mangled name stands for. A part that cannot be resolved is an unknown type.
/// `tree` must live as long as the runtime.
TypeRef typeNamed(Runtime &runtime, const Tree &tree, const Bindings &bindings,
                  const AliasExpander &expandAlias = {});

/// The type whose mangled name the relative pointer at `address` leads to.
TypeRef recordedType(Runtime &runtime, Address address, const Bindings &bindings);

// type_metadata.cpp

/// Throws unless the metadata of a type is at `address`.
TypeRef typeOfMetadata(Runtime &runtime, Address address);

/// What the runtime itself knows of a type's layout.
struct Witnesses {
  uint64_t size;
  uint64_t stride;
  uint32_t flags;

  uint64_t alignment() const { return field<0, 8>(flags) + 1; }
  bool fitsInBuffer() const { return !field<17, 1>(flags); }
};
Witnesses witnessesOf(Memory &memory, Address metadata);

// nominal_types.cpp

TypeRef nominalType(Runtime &runtime, const Nominal &nominal, Types arguments);

/// A type of the standard library whose layout is fixed by Swift's ABI, or null. These need no
/// descriptor, so the common case never searches the library.
TypeRef standardType(Runtime &runtime, llvm::StringRef path, const Types &arguments);

/// A struct, union or enum from C. Only its size is recorded.
TypeRef importedType(Runtime &runtime, const std::string &name);

SwiftType::Identity standardIdentity(llvm::StringRef name, const Types &arguments);

/// A nominal type's arguments, grouped by the levels that declare them.
Bindings bindingsOf(const SwiftType &type);

// primitives.cpp

TypeRef unknownType(Runtime &runtime, std::string spelling, std::string why);
/// `Builtin.Int64` and the like, without the prefix.
TypeRef builtinType(Runtime &runtime, llvm::StringRef name);
TypeRef opaqueBytesType(Runtime &runtime, std::string spelling, const Layout &layout);
TypeRef scalarType(Runtime &runtime, llvm::StringRef name, const Types &arguments);
TypeRef metatypeType(Runtime &runtime, TypeRef instance, bool isThin);

// aggregates.cpp

TypeRef structType(Runtime &runtime, SwiftType::Identity identity);
TypeRef tupleType(Runtime &runtime, const Types &elements, const std::vector<std::string> &labels);

// raw_storage.cpp

/// For a type of Synchronization. Null unless it is `Atomic`, or the cell within a `Mutex`.
TypeRef rawStorageType(Runtime &runtime, SwiftType::Identity identity);

// enums.cpp

TypeRef enumType(Runtime &runtime, SwiftType::Identity identity);
TypeRef optionalType(Runtime &runtime, TypeRef wrapped);

// references.cpp

TypeRef classType(Runtime &runtime, SwiftType::Identity identity);
/// A reference to any heap object, which its metadata then explains.
TypeRef objectType(Runtime &runtime, std::string spelling);
/// `kind` is Weak, Unowned or UnownedUnsafe.
TypeRef referenceStorageType(Runtime &runtime, SwiftType::Kind kind, TypeRef referent);
TypeRef boxType(Runtime &runtime, TypeRef content);
/// The address of a variable that lives elsewhere.
TypeRef addressType(Runtime &runtime, TypeRef content);

// existentials.cpp

struct Constraints {
  std::vector<const Nominal *> protocols;
  /// Protocols that leave no trace at run time, such as Sendable.
  std::vector<std::string> markers;
  TypeRef superclass = nullptr;
  bool isAnyObject = false;
  Types primaryArguments;
};
TypeRef existentialType(Runtime &runtime, const Constraints &constraints);
TypeRef anyErrorType(Runtime &runtime);
TypeRef existentialMetatypeType(Runtime &runtime, TypeRef instance);
/// The existential that the shape at `shape` describes, given its arguments.
TypeRef extendedExistentialType(Runtime &runtime, Address shape, Types arguments);

// strings.cpp and collections.cpp; null for any other name.

TypeRef stringType(Runtime &runtime, llvm::StringRef name, const Types &arguments);
TypeRef collectionType(Runtime &runtime, llvm::StringRef name, const Types &arguments);
/// The collection type whose storage has this class, or null.
TypeRef collectionStoredIn(Runtime &runtime, const SwiftType &storage);

// library_values.cpp

/// Improves on the bare fields of a library's struct, such as Range or Foundation's Date.
void presentLibraryValue(const SwiftType &type, const Place &place, Node &node, Reader &reader);

// functions.cpp

TypeRef functionType(Runtime &runtime, FunctionShape shape);
/// For a closure found in registers or at an address, which has no declared type.
TypeRef undeclaredFunctionType(Runtime &runtime);
/// Null unless `type` is a function type.
const FunctionShape *shapeOf(const SwiftType &type);

} // namespace closure::swift
