#include "core/text.h"

#include "core/address.h"

#include <llvm/Support/ConvertUTF.h>

#include <array>
#include <charconv>
#include <cmath>

namespace closure {
namespace {

std::string escape(llvm::StringRef text, bool forLiteral) {
  std::string result;
  result.reserve(text.size());
  const llvm::UTF8 *next = text.bytes_begin();
  while (next != text.bytes_end()) {
    const llvm::UTF8 *start = next;
    llvm::UTF32 code = *next;
    if (code < 0x80) {
      ++next;
    } else if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &code, llvm::strictConversion) !=
               llvm::conversionOK) {
      result += "\\x" + hex(*start, 2).substr(2);
      next = start + 1;
      continue;
    }
    if (code == '\n')
      result += "\\n";
    else if (code == '\r')
      result += "\\r";
    else if (code == '\t')
      result += "\\t";
    else if (isControl(code))
      result += "\\u{" + hex(code).substr(2) + "}";
    else if (forLiteral && (code == '"' || code == '\\'))
      result += {'\\', static_cast<char>(code)};
    else
      result.append(start, next);
  }
  return result;
}

} // namespace

bool isControl(uint32_t codePoint) {
  auto within = [&](uint32_t first, uint32_t last) {
    return first <= codePoint && codePoint <= last;
  };
  return codePoint < 0x20 || within(0x7f, 0x9f) || within(0x2028, 0x202e) || within(0x2066, 0x2069);
}

std::string printable(llvm::StringRef text) { return escape(text, false); }

std::string quoted(llvm::StringRef text) { return '"' + escape(text, true) + '"'; }

void dropPartialCharacter(std::string &text) {
  for (size_t tail = 1; tail <= std::min<size_t>(text.size(), 3); ++tail) {
    auto byte = static_cast<llvm::UTF8>(text[text.size() - tail]);
    if ((byte & 0xc0) == 0x80)
      continue;
    if (llvm::getNumBytesForUTF8(byte) > tail)
      text.resize(text.size() - tail);
    return;
  }
}

std::string counted(uint64_t count, llvm::StringRef noun) {
  return std::to_string(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

template <class Real> std::string decimal(Real number) {
  std::array<char, 64> buffer{};
  Real magnitude = std::abs(number);
  bool plain =
      magnitude == 0 || (magnitude >= Real(1e-4) &&
                         magnitude < std::ldexp(Real(1), std::numeric_limits<Real>::digits));
  auto end = std::to_chars(buffer.begin(), buffer.end(), number,
                           plain ? std::chars_format::fixed : std::chars_format::scientific);
  std::string text(buffer.begin(), end.ptr);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

template std::string decimal(float);
template std::string decimal(double);
template std::string decimal(long double);

} // namespace closure
