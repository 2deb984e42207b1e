// Small questions about one of LLDB's values.
#pragma once

#include <lldb/API/SBValue.h>

#include <optional>

namespace closure {

/// The same for a value and for its dynamic and synthetic views, and never reused.
lldb::user_id_t identityOf(lldb::SBValue value);

/// Through typedefs.
lldb::TypeClass typeClassOf(lldb::SBValue value);

/// One word of the bytes that LLDB has for `value`.
std::optional<uint64_t> wordOf(lldb::SBValue value, unsigned index = 0);

} // namespace closure
