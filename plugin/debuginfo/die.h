// Small questions about one DWARF entry. Each follows the entry's declaration and abstract origin,
// and gives an empty answer for an invalid or damaged entry.
#pragma once

#include "core/value.h"
#include "debuginfo/debug_info.h"

namespace closure {

/// On the entry itself, without reading the attribute's value.
bool hasAttribute(Die die, llvm::dwarf::Attribute attribute);

llvm::StringRef nameOf(Die die);
llvm::StringRef linkageNameOf(Die die);
bool flagOf(Die die, llvm::dwarf::Attribute attribute);
uint32_t lineOf(Die die);

/// The entry that an attribute refers to, also in a type unit.
Die referenceOf(Die die, llvm::dwarf::Attribute attribute);
inline Die typeOf(Die die) { return referenceOf(die, llvm::dwarf::DW_AT_type); }

/// The type in a type unit that `die` stands for, or else `die`.
Die throughSignature(Die die);

/// The number of elements in an array's subrange, if it is a constant.
std::optional<uint64_t> countOf(Die subrange);

/// The abstract entry of an inlined or out-of-line copy, or else `die`.
Die originOf(Die die);

/// A DW_LANG constant that LLVM knows.
uint64_t languageOf(Die die);

/// The compiler of the unit that `die` is in, with its version.
llvm::StringRef producerOf(Die die);

/// Code that the linker discarded is left out.
llvm::DWARFAddressRangesVector rangesOf(Die die);
bool covers(const llvm::DWARFAddressRangesVector &ranges, FileAddress address);

/// A machine function's first instruction.
std::optional<FileAddress> entryOf(Die function);

std::vector<Die> childrenOf(Die die, llvm::dwarf::Tag tag);

/// Sets the function's file and line to where `die` is declared.
void setDeclaration(Function &function, Die die);

} // namespace closure
