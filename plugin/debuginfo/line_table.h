// What the line table says about one machine function.
#pragma once

#include "core/value.h"
#include "debuginfo/debug_info.h"

namespace closure {

/// Where the end of the prologue is marked, if it is.
std::optional<FileAddress> prologueEnd(Die function);

/// Sets the function's file and line to those of the instruction at `address` in `die`, or else to
/// those of the first one after it that has a line.
void setLineAt(Function &function, Die die, FileAddress address);

/// The code at the start of a function that all belongs to one line.
struct FirstLine {
  uint32_t line = 0;
  FileAddress end{};
};
FirstLine firstLineOf(Die function);

} // namespace closure
