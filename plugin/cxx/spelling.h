// C++ names as text. GCC, Clang and the demangler each spell a type their own way, and none of
// them as a person does.
#pragma once

#include "core/value.h"

#include <llvm/ADT/StringRef.h>

namespace closure::cxx {

/// One spelling, without inline namespaces or the standard library's default arguments.
std::string tidy(llvm::StringRef name);

/// Whether a library hides its version in a namespace of this name.
bool isInlineNamespace(llvm::StringRef name);

/// Splits at each `separator` that is outside all brackets.
std::vector<llvm::StringRef> splitOutside(llvm::StringRef text, llvm::StringRef separator);

/// `vector<int>`, for `std::vector<int>`.
llvm::StringRef withoutScopes(llvm::StringRef name);

/// `vector`, for `vector<int>`.
llvm::StringRef withoutArguments(llvm::StringRef name);

/// The arguments of the first template in `name`.
std::vector<llvm::StringRef> argumentsOf(llvm::StringRef name);

/// Takes apart a function type such as `int (char) noexcept`.
std::optional<Signature> parseSignature(llvm::StringRef functionType);

/// A symbol without what the optimiser appends: `.cold`, `.isra.0`, `.llvm.123`.
llvm::StringRef withoutSuffix(llvm::StringRef symbol);

/// A function's qualified name without its parameters, as the demangler spells it.
std::string demangledName(llvm::StringRef symbol);

/// `lambda in main` for a demangled lambda type or its operator(). Any other name is only tidied.
std::string describeDemangled(llvm::StringRef name);

/// `block in main`, if `symbol` names the body of a block.
std::optional<std::string> describeBlockSymbol(llvm::StringRef symbol);

} // namespace closure::cxx
