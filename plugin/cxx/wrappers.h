// The type-erasing wrappers, one row each. Every one of them points to a thunk that is a template
// instance, and one argument of that template is the type of the callable.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

struct Target;

struct Wrapper {
  /// Where the thunks' addresses are.
  enum class Route : uint8_t {
    /// In the wrapper.
    Direct,
    /// In a table that `word` points to.
    Table,
    /// In the vtable of an object that `word` points to, and that contains the callable.
    Object,
  };

  struct Thunk {
    /// Within the wrapper, the table or the vtable.
    uint64_t offset = 0;
    /// The function or class template that it is an instance or a member of. Null if that varies.
    const char *templateName = nullptr;
    /// Which template argument is the callable.
    unsigned argument = 0;
  };

  const char *name;
  Library library = Library::Any;
  Extent extent;
  Route route = Route::Direct;
  /// The word that is zero, `tagBits` aside, in an empty wrapper.
  uint64_t word = 0;
  uint64_t tagBits = 0;
  /// The thunk least likely to be folded with another callable's, and the one that a call runs.
  Thunk identifier;
  Thunk invoker;
  /// Where the wrapper keeps the callable, or a pointer to it.
  uint64_t storage = 0;
  /// Given the callable and the value of `word`. Null if it never is. Empty if it cannot be told.
  std::optional<bool> (*isInline)(const Target &, uint64_t) = nullptr;
  /// For Route::Object: the member that is the callable.
  const char *member = nullptr;
  /// False for a wrapper that only refers to its callable.
  bool owns = true;
  /// Whether the invoker is passed the callable's address, and not that of the storage or object.
  bool passesCallable = false;
};

llvm::ArrayRef<Wrapper> wrappers();

/// The rows for a class. There are several where a wrapper has several families of thunks.
std::vector<const Wrapper *> wrappersOf(const CxxType &type);

/// What a wrapper's thunks say about its callable.
struct Target {
  /// Null where it is not known. `function`, `candidates` and `missing` then say what is.
  TypeRef callable = nullptr;
  /// The class that the thunks are members of, if that is the template.
  TypeRef owner = nullptr;
  /// The entry of some function at the identifier's address.
  Die identifier;
  /// The wrapper's function type, if a thunk's name has it.
  std::string signature;
  Function function;
  std::vector<Function> candidates;
  std::string missing;
};

/// Null if the functions at these addresses are not this row's thunks.
const Target *targetOf(Runtime &runtime, const Wrapper &row, Address identifier, Address invoker);

/// What a wrapper holds.
struct Held {
  const Wrapper *row = nullptr;
  const Target *target = nullptr;
  Address identifier = 0;
  Address invoker = 0;
  /// The table, or the object.
  Address indirect = 0;
  /// Empty if the callable's type, or where it is kept, is not known.
  std::optional<Place> callable;
  Storage storage = Storage::Heap;
};

bool isEmpty(const Wrapper &row, const Place &place, Memory &memory);

/// Needs no type: it goes by the words at `place`. Nothing if they are not this row's, or it is
/// empty.
std::optional<Held> readWrapper(Runtime &runtime, const Wrapper &row, const Place &place);

/// The first row that the words at `place` fit.
std::optional<Held> recogniseWrapper(Runtime &runtime, const Place &place);

/// For Route::Object: the same from the object alone.
std::optional<Held> readWrapperObject(Runtime &runtime, const Wrapper &row, Address object);

} // namespace closure::cxx
