#include "blocks/encoding.h"

#include "core/error.h"
#include "cxx/spelling.h"

#include <llvm/ADT/StringExtras.h>

namespace closure::blocks {
namespace {

/// `q` stands for `long long` too, and `c` for `signed char`: the encoding does not tell them
/// apart.
constexpr std::array<std::pair<char, const char *>, 20> simpleTypes{{
    {'v', "void"},        {'B', "bool"},
    {'c', "char"},        {'C', "unsigned char"},
    {'s', "short"},       {'S', "unsigned short"},
    {'i', "int"},         {'I', "unsigned int"},
    {'l', "long"},        {'L', "unsigned long"},
    {'q', "long"},        {'Q', "unsigned long"},
    {'t', "__int128"},    {'T', "unsigned __int128"},
    {'f', "float"},       {'d', "double"},
    {'D', "long double"}, {'*', "char *"},
    {'#', "Class"},       {':', "SEL"},
}};

class Decoder {
public:
  explicit Decoder(llvm::StringRef encoding) : rest(encoding) {}

  std::vector<std::string> types() {
    std::vector<std::string> found;
    for (; !rest.empty(); rest = rest.drop_while(llvm::isDigit))
      found.push_back(cxx::tidy(type()));
    return found;
  }

private:
  std::string type() {
    Nested nested(depth);
    for (auto [letter, name] : simpleTypes)
      if (rest.consume_front(llvm::StringRef(&letter, 1)))
        return name;
    if (rest.consume_front("r"))
      return "const " + type();
    if (rest.consume_front("^?"))
      return "function_pointer";
    if (rest.consume_front("^"))
      return type() + " *";
    if (rest.consume_front("@?")) {
      if (rest.starts_with("<"))
        takeGroup('<', '>');
      return "block";
    }
    if (rest.consume_front("@\"")) {
      auto [name, after] = rest.split('"');
      rest = after;
      return name.str() + " *";
    }
    if (rest.consume_front("@"))
      return "id";
    if (!rest.starts_with("{") && !rest.starts_with("("))
      fail("not a type");
    llvm::StringRef name =
        (rest[0] == '{' ? takeGroup('{', '}') : takeGroup('(', ')')).split('=').first;
    return name == "?" ? "(unnamed)" : name.str();
  }

  llvm::StringRef takeGroup(char open, char close) {
    int level = 0;
    for (auto [index, letter] : llvm::enumerate(rest))
      if (level += (letter == open) - (letter == close); level == 0)
        return std::exchange(rest, rest.drop_front(index + 1)).slice(1, index);
    fail("not a type");
  }

  llvm::StringRef rest;
  unsigned depth = 0;
};

} // namespace

Signature asBlockSignature(Signature function) {
  auto types = llvm::map_range(function.parameters,
                               [](const Signature::Parameter &each) { return each.type; });
  function.text = cxx::tidy(format("{0} (^)({1})", function.result, llvm::join(types, ", ")));
  function.convention = "block";
  return function;
}

std::optional<Signature> decodeSignature(llvm::StringRef encoding) {
  // The result, the block itself, then the parameters.
  std::optional<std::vector<std::string>> types =
      attempt([&] { return Decoder(encoding).types(); });
  if (!types || types->size() < 2)
    return std::nullopt;
  Signature signature{.result = types->front()};
  for (const std::string &type : llvm::drop_begin(*types, 2))
    signature.parameters.push_back({type});
  return asBlockSignature(std::move(signature));
}

} // namespace closure::blocks
