// C++'s closures and self-describing objects, as the heap commands see them.
#pragma once

#include "core/cached.h"
#include "cxx/wrappers.h"
#include "debuginfo/program.h"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace closure::cxx {

/// What has been learnt from the first closure or object of each sort, and holds for all of them.
struct HeapKnowledge {
  /// The captures of one type of callable, as `closure show` names them.
  struct Callable {
    Site site;
    References captures;
    uint64_t size = 0;
    /// False for one that holds nothing, or only refers to another.
    bool hasContext = false;
  };

  /// The class that a function completes, and where an object of it points to that function.
  struct Operation {
    TypeRef type = nullptr;
    uint64_t offset = 0;
  };

  WordMap<Operation> operations;
  /// The references of each type as a map's key.
  std::map<TypeRef, References> keys;
  std::map<std::pair<const void *, uint64_t>, Callable> callables;
  std::map<Address, std::optional<ObjectKind>> kinds;
  /// By their resume functions.
  std::map<Address, Site> coroutines;
  /// The rows whose thunks or tables a word may point to.
  llvm::DenseMap<Address, llvm::SmallVector<const Wrapper *, 1>> rowsByWord;
};

/// False if the words at `wrapper` are not this row's. Where no type says that a wrapper is there,
/// one on a stack may be long dead, and counts only if it owns an allocation that is not.
bool traceWrapper(Runtime &runtime, const Wrapper &row, Address wrapper, Tracer &tracer,
                  bool isTyped);

/// A lambda or a bind expression that is in no wrapper.
void traceLambda(const CxxType &type, Address lambda, Tracer &tracer);

/// The wrapper, if any, that the untyped word at `slot` is a part of.
bool traceUntypedWrapper(Runtime &runtime, Address slot, Tracer &tracer);

/// A control block, a wrapper's object or an instance of a polymorphic class, by its vtable, or a
/// coroutine's frame.
const ObjectKind *kindOfObject(Runtime &runtime, Address address, ScannedMemory &scanned);

} // namespace closure::cxx
