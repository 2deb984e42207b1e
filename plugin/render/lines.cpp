#include "render/lines.h"

#include "core/text.h"

#include <llvm/Support/Unicode.h>

#include <array>

namespace closure {

size_t columnsOf(llvm::StringRef text) {
  int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

std::string padded(const std::string &text, size_t width) {
  return text + std::string(width - std::min(width, columnsOf(text)), ' ');
}

size_t Lines::append(const Span &span) {
  constexpr std::array codes{"", "\033[1m", "\033[36m", "\033[33m", "\033[2m", "\033[31m"};
  std::string safe = printable(span.text);
  if (useColour && span.tone != Tone::Plain && !safe.empty())
    text.append(codes[static_cast<size_t>(span.tone)]).append(safe).append("\033[0m");
  else
    text += safe;
  return columnsOf(safe);
}

void Lines::add(unsigned indent, const Spans &spans, const std::string &aside) {
  constexpr size_t asideColumn = 32;
  size_t column = size_t{2} * indent;
  text.append(column, ' ');
  for (const Span &span : spans)
    column += append(span);
  if (!aside.empty()) {
    text.append(std::max(asideColumn, column + 2) - column, ' ');
    append({aside, Tone::Faint});
  }
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

} // namespace closure
