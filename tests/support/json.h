// JSON that compares with C++ literals and prints itself when a check fails.
#pragma once

#include <llvm/Support/JSON.h>

#include <memory>
#include <ostream>
#include <string>
#include <vector>

namespace live {

/// A part of a parsed document, or the absence of one. Absent is not the same as null.
class Json {
public:
  Json() = default;
  /// Throws unless `text` is one JSON value.
  static Json parse(const std::string &text);

  Json operator[](const char *key) const;
  /// Throws if there is no such element.
  Json at(size_t index) const;
  /// Empty unless this is an array.
  std::vector<Json> elements() const;
  std::vector<std::string> strings() const;

  bool exists() const { return part != nullptr; }
  bool isNull() const { return *this == nullptr; }
  /// Empty unless this is a string.
  std::string text() const;
  /// Zero unless this is an integer.
  int64_t integer() const;
  /// Zero unless this is a hex string.
  uint64_t address() const;

  template <typename Literal> bool operator==(const Literal &literal) const {
    return exists() && *part == llvm::json::Value(literal);
  }
  friend std::ostream &operator<<(std::ostream &out, const Json &json);

private:
  explicit Json(std::shared_ptr<const llvm::json::Value> part) : part(std::move(part)) {}

  /// Shares ownership of the whole document.
  std::shared_ptr<const llvm::json::Value> part;
};

} // namespace live
