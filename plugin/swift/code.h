// What the function pointer of a closure stands for: a thunk, or the body that a person wrote.
// Only symbols and DWARF decide. A forwarder's jump is never followed, since at -O it may lead
// into another closure's code.
#pragma once

#include "debuginfo/program.h"
#include "swift/swift_type.h"
#include "swift/tree.h"

namespace closure::swift {

struct Code {
  /// The machine code. An async function's pointer leads to it through a small record.
  Address entry = 0;
  /// What the pointer's own symbol says, such as `partial apply for closure #1 in main()`.
  std::string description;

  /// A reabstraction thunk, whose context holds the closure that it calls.
  bool isThunk = false;
  /// For a thunk: generic bindings or an actor come before that closure.
  bool hasLeadingWords = false;
  /// It unpacks a context and calls the body. Without a symbol, it is taken to be one.
  bool isForwarder = true;

  Function function;
  std::vector<Function> candidates;
  /// The body's declaration, as demangled. Null without a symbol.
  const Tree *entity = nullptr;
  /// Invalid without debug information for the body.
  Die body;
  /// For an unoptimised autoclosure, the function that it was written in, unless that is async.
  Die enclosing;
  /// Set if the body is that of the generic function, of which this code is a specialisation.
  const Tree *specialisation = nullptr;
  bool isOptimised = false;
  /// The compiler copied a captured `var` out of its box.
  bool hasCopiedVariable = false;
  /// The optimiser removed or split parameters, so those in DWARF need not be the slots.
  bool hasRewrittenParameters = false;
  /// Why there is no body, as a sentence.
  std::string missing;

  /// The body's function type, or null.
  const Tree *type() const;
  bool isNonEscaping() const;
  /// A closure expression or a nested function, which can capture.
  bool isLocal() const;
  bool isAutoclosure() const;
  /// An implicit closure that only calls a method of the value that it captures.
  bool isBoundMethod() const;
  /// It is part of a library that comes with Swift, and has no source here.
  bool isInToolchain() const;
};

/// Throws unless `pointer` is code, or the record of an async function.
const Code &codeAt(Runtime &runtime, Address pointer);
/// Null where `codeAt` would throw.
const Code *tryCodeAt(Runtime &runtime, Address pointer);

/// The body with this linkage name, for which `unit` is searched first.
Code codeNamed(Runtime &runtime, Image &image, llvm::DWARFUnit *unit, llvm::StringRef symbol);

/// The method that a bound method calls on `receiver`, where unoptimised code leaves no doubt.
const Code *methodCalledBy(Runtime &runtime, const Code &code, Address receiver);

} // namespace closure::swift
