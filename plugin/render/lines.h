// Text for a terminal. Everything that goes through here is escaped, whatever its source.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace closure {

enum class Tone : uint8_t { Plain, Name, Type, Location, Faint, Warning };

struct Span {
  Span(std::string text, Tone tone = Tone::Plain) : text(std::move(text)), tone(tone) {}
  Span(const char *text, Tone tone = Tone::Plain) : text(text), tone(tone) {}

  std::string text;
  Tone tone;
};

using Spans = std::vector<Span>;

class Lines {
public:
  explicit Lines(bool useColour) : useColour(useColour) {}

  /// `aside` goes in a column to the right.
  void add(unsigned indent, const Spans &spans, const std::string &aside = "");
  std::string take() { return std::move(text); }

private:
  /// Returns the number of columns that it takes.
  size_t append(const Span &span);

  bool useColour;
  std::string text;
};

/// `text`, with spaces after it up to `width` columns.
std::string padded(const std::string &text, size_t width);
size_t columnsOf(llvm::StringRef text);

} // namespace closure
