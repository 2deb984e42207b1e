// Text from the debuggee, made safe to show, and small pieces of English.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace closure {

/// Escapes whatever a terminal would act on or could not show: control characters, changes of
/// writing direction, and bytes that are not UTF-8.
std::string printable(llvm::StringRef text);

/// A string literal for `text`.
std::string quoted(llvm::StringRef text);

/// Whether a terminal would act on this character.
bool isControl(uint32_t codePoint);

/// Removes the start of a character whose end was cut off.
void dropPartialCharacter(std::string &text);

/// `1 byte`, `2 bytes`
std::string counted(uint64_t count, llvm::StringRef noun);

/// The shortest decimal that reads back as the same number, with a `.0` if it is whole.
template <class Real> std::string decimal(Real number);

} // namespace closure
