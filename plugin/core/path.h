// Value paths: `fn`, `self.handler`, `p->cb`, `list[2]`, `table["key"]`, `fn.self.name`.
#pragma once

#include "core/type.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace closure {

struct Step {
  std::string text;
  bool isSubscript = false;

  bool operator==(const Step &) const = default;
};

/// The first step is always a name. Throws if `text` is not a path.
std::vector<Step> parsePath(llvm::StringRef text);

/// Opens only the values on the way. `slot.name` is the path so far, for messages.
Slot follow(Slot slot, llvm::ArrayRef<Step> steps, Reader &reader);

/// Applies each `*` that `path` starts with to the value that the rest of it names.
Slot dereference(Slot slot, llvm::StringRef path, Reader &reader);

/// What Swift calls the storage of a lazy variable.
constexpr llvm::StringLiteral lazyStoragePrefix = "$__lazy_storage_$_";

/// The names under which a variable may be stored: its own, its property wrapper's, or a lazy one.
std::array<std::string, 3> storageNames(llvm::StringRef name);

/// The field, capture or payload of this name.
std::optional<Slot> memberNamed(const Node &node, llvm::StringRef name);

} // namespace closure
