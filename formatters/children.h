// Synthetic children: a closure's captures, and what is inside them. LLDB takes a provider only
// from Python, and that one forwards each question here. A value that is not a closure after all,
// or that cannot be read, keeps its own children.
#pragma once

#include "core/value.h"

#include <lldb/API/SBValue.h>
#include <llvm/ADT/StringRef.h>

namespace closure {

uint32_t countChildren(lldb::SBValue parent);
lldb::SBValue childAt(lldb::SBValue parent, uint32_t index);
std::optional<uint32_t> indexOfChild(lldb::SBValue parent, const char *name);

/// The type that a carrier stands for.
std::string carriedTypeName(const lldb::SBValue &carrier);

/// The number that a carrier stands for, so that LLDB can format it and scripts can read it.
lldb::SBValue carriedNumber(const lldb::SBValue &carrier);

/// Whether this is an integer or a boolean that LLDB would print as we do.
bool isPlainNumber(const Value &value);

} // namespace closure
