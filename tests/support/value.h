// The plugin's JSON as C++ types, under the JSON's own field names. A string that is absent or null
// is empty here, and such a number is zero; `json` tells them apart and reaches any other field.
#pragma once

#include "support/json.h"
#include "support/markers.h"

#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace live {

using Names = std::vector<std::string>;

/// A field that may be missing. Using a missing one fails the test and prints its owner.
template <typename Part> class Maybe {
public:
  Maybe(const Json &owner, const char *key) : owner(owner), key(key) {
    if (Json field = owner[key]; field.exists() && !field.isNull())
      part = std::make_shared<const Part>(field);
  }

  explicit operator bool() const { return part != nullptr; }
  const Part &operator*() const { return *operator->(); }
  const Part *operator->() const {
    if (part)
      return part.get();
    std::ostringstream message;
    message << "no " << key << " in " << owner;
    throw std::runtime_error(message.str());
  }
  friend std::ostream &operator<<(std::ostream &out, const Maybe &field) {
    return out << field.owner[field.key];
  }

private:
  Json owner;
  const char *key;
  std::shared_ptr<const Part> part;
};

struct RefCounts {
  explicit RefCounts(const Json &json);

  int64_t strong;
  int64_t unowned;
  int64_t weak;
  bool hasSideTable;
};

struct Object {
  explicit Object(const Json &json);

  Json json;
  uint64_t address;
  std::string kind;
  std::string storage;
  int64_t size;
  uint64_t metadata;
  std::string state;
  Maybe<RefCounts> refcounts;
};

struct Function {
  explicit Function(const Json &json);

  Json json;
  std::string name;
  /// The JSON's `file` and `line`.
  SourceLine source;
  uint64_t address;
};

struct Closure;

struct Value {
  explicit Value(const Json &json);

  /// The capture, field or element of that name. Throws if there is none.
  Value operator[](const std::string &part) const;
  /// The capture, field or element at that position. Throws if there is none.
  Value at(size_t index) const;
  /// A closure's captures, or any other value's children.
  const std::vector<Value> &parts() const;
  Names names() const;

  Json json;
  std::string name;
  std::string type;
  uint64_t address;
  std::string summary;
  Json value;
  std::string caseName;
  std::string mode;
  std::string link;
  std::string unavailable;
  bool truncated;
  std::vector<Value> children;
  Maybe<Object> object;
  Maybe<Object> box;
  Maybe<Closure> closure;
};

struct Closure {
  explicit Closure(const Json &json);

  Json json;
  std::string language;
  Maybe<Function> function;
  uint64_t entry;
  int64_t thunks;
  Maybe<Object> context;
  std::vector<Value> captures;
  std::vector<std::string> notes;
};

/// Each element of a JSON array of values.
std::vector<Value> valuesOf(const Json &array);

} // namespace live
