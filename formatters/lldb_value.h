// Small questions about LLDB's values and types.
#pragma once

#include <lldb/API/SBTarget.h>
#include <lldb/API/SBValue.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace closure {

/// The same for a value and for its dynamic and synthetic views, and never reused.
lldb::user_id_t identityOf(lldb::SBValue value);

/// Through typedefs.
lldb::TypeClass typeClassOf(lldb::SBValue value);

/// One of C's own types, such as `unsigned int`, or an invalid type.
lldb::SBType basicTypeNamed(lldb::SBTarget target, llvm::StringRef name);

/// One word of the bytes that LLDB has for `value`.
std::optional<uint64_t> wordOf(lldb::SBValue value, unsigned index = 0);

} // namespace closure
