// How a reader gives up. An Error is caught at the nearest value, which then says why it is
// unavailable, or at the command, which then fails. None ever reaches LLDB.
#pragma once

#include <llvm/Support/FormatVariadic.h>

#include <optional>
#include <stdexcept>

namespace closure {

class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The user pressed Ctrl-C. It is not an Error, so it ends the whole command.
class Interrupted : public std::runtime_error {
public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// `{0}`, `{1}` and so on stand for the arguments.
template <class... Arguments> std::string format(const char *pattern, Arguments &&...arguments) {
  return llvm::formatv(pattern, std::forward<Arguments>(arguments)...).str();
}

template <class... Arguments>
[[noreturn]] void fail(const char *pattern, Arguments &&...arguments) {
  throw Error(closure::format(pattern, std::forward<Arguments>(arguments)...));
}

/// The result of `read`, or nothing if it fails. For probes, where failure is an answer.
template <class Read> auto attempt(Read &&read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error &) {
    return std::nullopt;
  }
}

/// Counts one level of a recursion that the debuggee's data drives, and throws past the limit.
class Nested {
public:
  explicit Nested(unsigned &depth) : depth(depth) {
    constexpr unsigned maxDepth = 100;
    if (depth == maxDepth)
      fail("a type or value is nested more than {0} deep", maxDepth);
    ++depth;
  }
  Nested(const Nested &) = delete;
  Nested &operator=(const Nested &) = delete;
  ~Nested() { --depth; }

private:
  unsigned &depth;
};

} // namespace closure
