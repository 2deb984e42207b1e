// What the DWARF of C, C++ and Objective-C says about one entry, and how to write its name.
#pragma once

#include "debuginfo/die.h"

namespace closure::cxx {

bool isClass(Die die);

/// Looks through typedefs and qualifiers. Invalid for `void`.
Die unqualified(Die type);

/// The entry that a definition or an inlined copy stems from.
Die declarationOf(Die die);

/// The namespace, class or function that `die` is declared in. Invalid at the top level.
Die parentOf(Die die);

/// The type and value parameters of a class or function template. A pack counts as one.
std::vector<Die> templateParametersOf(Die die);

/// A function's parameters, with packs expanded and `this` included.
std::vector<Die> parametersOf(Die function);

/// Visits the variables and parameters of a function, in all of its blocks.
void forEachVariable(Die function, llvm::function_ref<void(Die)> visit);

/// Whether a variable only names something that lies elsewhere: a reference, a structured binding,
/// or a capture as GCC lists it in a lambda's body.
bool isAlias(Die variable);

bool isCallOperator(Die function);
bool isLambda(Die type);

/// The function type of a block, if `pointee` is what a block pointer points to.
Die blockFunctionType(Die pointee);

/// Where a lambda begins.
Function lambdaOf(Die type);

/// With inline namespaces and default arguments, as LLDB knows it.
std::string fullNameOf(Die die);

/// `std::vector` for any vector, of either library.
std::string templateNameOf(Die type);

/// As a person writes it.
std::string typeNameOf(Die type);

/// `Widget::start`, `lambda in main` or `block in main`.
std::string functionNameOf(Die function);

/// The parameters and result of a function or a function type.
std::optional<Signature> signatureOf(Die function);

} // namespace closure::cxx
