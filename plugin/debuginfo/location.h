// Evaluates DWARF location expressions.
#pragma once

#include "core/frame.h"
#include "core/place.h"

#include <functional>

namespace closure {

/// What an expression may refer to. A member that is not set is not available.
struct LocationContext {
  Memory &memory;
  Frame *frame = nullptr;
  /// Turns an address in the file, or an index into its table of them, into one in the process.
  std::function<Address(uint64_t)> address;
  std::function<Address(uint64_t)> indexedAddress;
  std::function<Address()> frameBase;
  /// What a register held when the function was entered.
  std::function<uint64_t(Register)> entryValue;
  /// The entry value is already what the expression's next dereference would yield.
  bool entryValueIsLoaded = false;
};

/// Throws if no part of the value can be found. The expression is untrusted.
Place evaluateLocation(llvm::ArrayRef<uint8_t> expression, const LocationContext &context);

} // namespace closure
