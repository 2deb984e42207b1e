#include "core/path.h"

#include "core/error.h"
#include "core/text.h"
#include "core/tree.h"

#include <llvm/ADT/StringExtras.h>

namespace closure {
namespace {

/// Optionals unwrap by themselves, so `?` and `!` mean nothing.
constexpr llvm::StringLiteral ignored = "?! \t";
constexpr llvm::StringLiteral stars = "* \t";

class PathParser {
public:
  explicit PathParser(llvm::StringRef text) : whole(text), rest(text.trim()) {}

  std::vector<Step> parse() {
    // These apply after the last step, in `dereference`.
    rest = rest.ltrim(stars);
    rest.consume_front("::");
    std::vector<Step> steps{name()};
    while (!(rest = rest.ltrim(ignored)).empty()) {
      if (rest.consume_front("["))
        steps.push_back(subscript());
      else if (rest.consume_front(".") || rest.consume_front("->") || rest.consume_front("::"))
        steps.push_back(name());
      else
        refuse("'.', '->' or '['");
    }
    return steps;
  }

private:
  [[noreturn]] void refuse(const char *expected) const {
    fail("'{0}' is not a variable path: expected {1} {2}. Expressions are never evaluated; write "
         "a path such as self.handlers[2]",
         whole, expected, rest.empty() ? "at its end" : "before '" + rest.str() + "'");
  }

  Step name() {
    rest = rest.ltrim();
    llvm::StringRef text = rest.take_while([](char c) {
      return llvm::isAlnum(c) || !llvm::isASCII(c) || c == '_' || c == '$' || c == '#';
    });
    if (text.empty())
      refuse("a name");
    rest = rest.drop_front(text.size());
    return {text.str()};
  }

  Step subscript() {
    if (std::optional<std::string> key = literal())
      return {*key, true};
    // LLDB has removed any quotes, so the key ends at the first bracket that a step can follow.
    for (size_t end = rest.find(']'); end != llvm::StringRef::npos; end = rest.find(']', end + 1)) {
      llvm::StringRef after = rest.drop_front(end + 1).ltrim(ignored);
      if (after.empty() || after[0] == '.' || after[0] == '[' || after.starts_with("->")) {
        Step step{rest.take_front(end).str(), true};
        rest = after;
        return step;
      }
    }
    rest = "";
    refuse("']'");
  }

  std::optional<std::string> literal() {
    if (!rest.starts_with("\"") && !rest.starts_with("'"))
      return std::nullopt;
    std::string key;
    for (size_t index = 1; index + 1 < rest.size(); ++index) {
      if (rest[index] == rest[0] && rest[index + 1] == ']') {
        rest = rest.drop_front(index + 2);
        return key;
      }
      if (rest[index] != '\\') {
        key += rest[index];
        continue;
      }
      char escaped = rest[++index];
      size_t known = llvm::StringRef("nrt").find(escaped);
      key += known == llvm::StringRef::npos ? escaped : "\n\r\t"[known];
    }
    return std::nullopt;
  }

  llvm::StringRef whole;
  llvm::StringRef rest;
};

bool keyMatches(const Slot &key, llvm::StringRef wanted, Reader &reader) {
  Limits limits;
  limits.stringLength = wanted.size() + 1;
  Reader keyReader(reader.memory, limits);
  Value value = decode(key, keyReader);
  if (const auto *text = std::get_if<std::string>(&value.scalar))
    return !value.truncated && *text == wanted;
  wanted = wanted.trim();
  return value.summary == wanted ||
         (!value.enumCase.empty() && value.summary == "." + wanted.str());
}

Slot entryFor(const Node &node, const Step &step, Reader &reader) {
  for (uint64_t index = 0; index < node.value.count; ++index) {
    Node entry = reader.open(node.child(index));
    if (keyMatches(entry.child(0), step.text, reader))
      return entry.child(1);
  }
  fail("'{0}' has no key {1}. See its keys with: closure show {0}", node.value.name,
       quoted(step.text));
}

Slot elementFor(const Node &node, const Step &step) {
  uint64_t index = 0;
  if (llvm::StringRef(step.text).trim().getAsInteger(10, index))
    fail("'{0}' is not an index of '{1}'. Use a whole number, counting from 0", step.text,
         node.value.name);
  if (index - node.firstIndex >= node.value.count)
    fail("index {0} is out of range: '{1}' has {2}, from index {3}", index, node.value.name,
         counted(node.value.count, "element"), node.firstIndex);
  return node.child(index - node.firstIndex);
}

bool hasMembers(const Node &node) {
  return node.value.shape != Shape::Elements && node.value.shape != Shape::Entries;
}

Slot memberFor(const Node &node, const Step &step) {
  if (std::optional<Slot> member = memberNamed(node, step.text))
    return *member;
  const Value &value = node.value;
  // A tuple's elements can be named by position even when they have labels.
  if (uint64_t index = 0;
      !llvm::StringRef(step.text).getAsInteger(10, index) && index < value.count)
    return node.child(index);
  if (value.count == 0)
    fail("'{0}' has no member '{1}': it is {2}", value.name, step.text,
         value.head.empty() ? "empty" : value.head);
  if (!hasMembers(node))
    fail("'{0}' is a collection and has no member '{1}'. Try: {0}[...]", value.name, step.text);
  constexpr uint64_t maxListed = 20;
  std::vector<std::string> names(std::min(value.count, maxListed));
  for (size_t index = 0; index < names.size(); ++index)
    names[index] = childOf(node, index).name;
  fail("'{0}' has no {1} '{2}'. Try one of: {3}", value.name,
       value.closure ? "capture" : "stored member", step.text, llvm::join(names, ", "));
}

} // namespace

std::vector<Step> parsePath(llvm::StringRef text) { return PathParser(text).parse(); }

std::array<std::string, 3> storageNames(llvm::StringRef name) {
  return {name.str(), "_" + name.str(), lazyStoragePrefix.str() + name.str()};
}

std::optional<Slot> memberNamed(const Node &node, llvm::StringRef name) {
  if (!hasMembers(node))
    return std::nullopt;
  for (const std::string &stored : storageNames(name))
    // From the end, since a class's own field hides an inherited one.
    for (uint64_t index = node.value.count; index-- > 0;)
      if (Slot slot = childOf(node, index); slot.name == stored)
        return slot;
  return std::nullopt;
}

Slot follow(Slot slot, llvm::ArrayRef<Step> steps, Reader &reader) {
  for (const Step &step : steps) {
    Node node = reader.open(slot);
    const Value &value = node.value;
    if (!value.unavailable.empty())
      fail("cannot look inside '{0}': {1}", value.name, value.unavailable);
    if (!step.isSubscript)
      slot = memberFor(node, step);
    else if (value.shape == Shape::Entries)
      slot = entryFor(node, step, reader);
    else if (value.shape == Shape::Elements)
      slot = elementFor(node, step);
    else
      fail("'{0}' is not a collection: its type is {1}. See its members with: closure show {0}",
           value.name, value.type);
    slot.name = childPath(value.name, step.isSubscript ? "[" + step.text + "]" : step.text);
  }
  return slot;
}

Slot dereference(Slot slot, llvm::StringRef path, Reader &reader) {
  slot.name = path.ltrim(stars).rtrim();
  for (size_t left = path.take_front(path.find_first_not_of(stars)).count('*'); left > 0; --left) {
    Node node = reader.open(slot);
    const Value &value = node.value;
    // A function, a block and an instance are already shown as what they point to.
    if (node.pointee)
      slot = node.pointee();
    else if (!value.unavailable.empty())
      fail("cannot look inside '{0}': {1}", value.name, value.unavailable);
    else if (llvm::is_contained({"nullptr", "nil", "nullopt", "expired"}, value.head))
      fail("'{0}' leads to nothing: it is {1}", value.name, value.head);
    else if (!value.closure && !value.object)
      fail("`*` cannot follow '{0}': its type is {1}. Leave the `*` out", value.name, value.type);
    slot.name = "*" + value.name;
  }
  return slot;
}

} // namespace closure
