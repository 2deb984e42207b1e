// From an address or a class to the function that a person wrote.
#pragma once

#include "cxx/cxx_type.h"

namespace closure::cxx {

/// The function at an address.
struct Code {
  /// Without a name if there are candidates, or no symbol.
  Function function;
  std::vector<Function> candidates;
  Image *image = nullptr;
  /// Invalid unless the debug information describes it, and it is the only function there.
  Die die;
  /// What is not known, and what to do about it.
  std::string missing;
};

/// Throws if `address` is not code.
const Code &codeAt(Runtime &runtime, Address address);

/// The symbols at an address, with each constructor, destructor or alias once. There are several
/// where identical code has been folded.
std::vector<Symbol> distinctSymbolsAt(Image &image, Address address);

/// The entry of the function that a symbol names, and never that of one folded with it.
Die definitionOf(Image &image, const Symbol &symbol);

Function describeFunction(Image &image, const Symbol &symbol);

/// The advice for code without debug information, and for folded code.
std::string missingDebugInformation(const Image &image);
std::string foldedNote(size_t count);

/// How a callable is being called, where a wrapper says.
struct Call {
  /// The wrapper's thunk, which may have the body inlined.
  Address invoker = 0;
  /// Picks among overloads.
  std::optional<Signature> signature;
  /// Where the callable is kept. Otherwise its address tells.
  std::optional<Storage> storage;
};

/// What runs when an object of a class is called.
struct Body {
  Function function;
  std::vector<Function> candidates;
  std::optional<Signature> signature;
};

/// The function that a lambda is written in, if the debug information describes it.
Die enclosingFunction(const CxxType &lambda);

/// For a lambda or a functor.
const Body &bodyOf(const CxxType &callable, const Call &call);

} // namespace closure::cxx
