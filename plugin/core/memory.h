// Read-only access to the debuggee. There is no way to write through these interfaces.
#pragma once

#include "core/address.h"
#include "core/cached.h"

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

namespace closure {

template <class T> std::span<uint8_t> bytesOf(T &value) {
  return {reinterpret_cast<uint8_t *>(&value), sizeof value};
}

class Memory {
public:
  virtual ~Memory() = default;

  /// Fills as much of `buffer` as is readable from its start, and returns how much that was.
  virtual size_t readSome(Address address, std::span<uint8_t> buffer) = 0;

  /// Whether the address lies in the stack of one of the threads.
  virtual bool isOnStack(Address address) = 0;

  /// The end of a sentence that begins "the memory at ...".
  virtual std::string whyUnreadable(Address) { return "is not mapped or cannot be read"; }

  /// Fills all of `buffer`, or throws.
  void readAll(Address address, std::span<uint8_t> buffer);

  template <class T> T read(Address address) {
    T value{};
    readAll(address, bytesOf(value));
    return value;
  }

  template <class T> std::optional<T> tryRead(Address address) {
    T value{};
    if (readSome(address, bytesOf(value)) != sizeof value)
      return std::nullopt;
    return value;
  }

  uint64_t word(Address address) { return read<uint64_t>(address); }
  bool isReadable(Address address) { return tryRead<uint8_t>(address).has_value(); }

  /// The caller bounds `size`.
  std::string bytes(Address address, size_t size);

  /// The bytes before the next NUL, but no more than `limit`.
  std::string cString(Address address, size_t limit);
};

/// Turns many small reads into few round trips. It must be emptied before each command, because
/// `memory write` changes a process without a new stop.
class PageCache final : public Memory {
public:
  static constexpr size_t pageSize = 4096;

  /// It starts again from empty once it has `maxPages`.
  explicit PageCache(Memory &source, size_t maxPages = 4096)
      : source(source), maxPages(std::max(maxPages, longestRun)) {}

  size_t readSome(Address address, std::span<uint8_t> buffer) override;
  bool isOnStack(Address address) override { return source.isOnStack(address); }
  std::string whyUnreadable(Address address) override { return source.whyUnreadable(address); }
  void forget();

private:
  /// A reader that goes on from page to page is given ever more at once, up to this many.
  static constexpr size_t longestRun = 32;

  std::span<const uint8_t> pageAt(Address start);
  void readRun(Address start);

  Memory &source;
  size_t maxPages;
  /// Room for `maxPages`, of which only the part that is filled takes memory.
  std::unique_ptr<uint8_t[]> room = std::make_unique_for_overwrite<uint8_t[]>(maxPages * pageSize);
  size_t filled = 0;
  /// The readable part of each.
  WordMap<std::span<const uint8_t>> pages;
  Address nextInOrder = 0;
  size_t readInOrder = 0;
};

} // namespace closure
