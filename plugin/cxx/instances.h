// The instances of a wrapper's thunk, as their symbols describe them, and their debug information.
#pragma once

#include "cxx/wrappers.h"

namespace closure::cxx {

struct Instance {
  const Wrapper *row = nullptr;
  const Wrapper::Thunk *thunk = nullptr;
  Image *image = nullptr;
  Symbol symbol;
  /// The callable's type, demangled.
  std::string callable;
  /// The wrapper's function type, if the name has it.
  std::string signature;
};

/// Nothing if the symbol is not an instance of this thunk.
std::optional<Instance> parseInstance(const Wrapper &row, const Wrapper::Thunk &thunk, Image &image,
                                      const Symbol &symbol);

/// The function or class in the debug information that is this instance of the thunk's template.
Die templateOf(const Instance &instance);

/// The argument of `entry`, an instance of the thunk's template, that is the callable.
Die callableIn(Die entry, const Wrapper::Thunk &thunk);

} // namespace closure::cxx
