#include "cxx/spelling.h"

#include "core/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Path.h>

namespace closure::cxx {
namespace {

using llvm::StringRef;

bool isWordCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || !llvm::isASCII(c);
}

/// The length of the character literal or operator name that `text` starts with. Their brackets
/// pair with nothing.
size_t opaqueLength(StringRef text) {
  if (text.size() >= 3 && text[0] == '\'' && text[2] == '\'')
    return 3;
  constexpr llvm::StringLiteral keyword = "operator";
  if (!text.consume_front(keyword) || text.empty() || isWordCharacter(text[0]))
    return 0;
  if (text.starts_with("()") || text.starts_with("[]"))
    return keyword.size() + 2;
  return keyword.size() + std::min(text.find_first_not_of("<>=!+-*/%&|^~,"), text.size());
}

/// The length of a bracketed group, or else of one token.
size_t groupLength(StringRef text) {
  size_t index = 0;
  int depth = 0;
  do {
    depth += StringRef("<([{").contains(text[index]) - StringRef(">)]}").contains(text[index]);
    index += std::max<size_t>(opaqueLength(text.drop_front(index)), 1);
  } while (depth > 0 && index < text.size());
  return index;
}

StringRef takeGroup(StringRef &text) {
  StringRef group = text.take_front(groupLength(text));
  text = text.drop_front(group.size());
  return group;
}

StringRef inside(StringRef group) { return group.drop_front().take_front(group.size() - 2); }

/// Parentheses that are part of a name, not of a function type.
bool isNamePart(StringRef group) {
  return group.starts_with("(lambda at ") || group.starts_with("(anonymous ") ||
         group.starts_with("(unnamed");
}

bool isDeclarator(StringRef group) {
  StringRef content = inside(group);
  return content.starts_with("*") || content.starts_with("&") || content.starts_with("^") ||
         splitOutside(content, "::*").size() > 1;
}

bool isIntegerWord(StringRef word) {
  return llvm::is_contained<StringRef>(
      {"unsigned", "signed", "long", "short", "int", "char", "__int128"}, word);
}

/// Consumes the rest of `long unsigned int` and gives `unsigned long`.
std::string integerType(StringRef first, StringRef &rest) {
  std::vector<StringRef> words{first};
  while (rest.starts_with(" ") && isIntegerWord(rest.drop_front().take_while(isWordCharacter))) {
    words.push_back(rest.drop_front().take_while(isWordCharacter));
    rest = rest.drop_front(words.back().size() + 1);
  }
  if (llvm::is_contained(words, "long") || llvm::is_contained(words, "short"))
    std::erase(words, "int");
  if (auto sign = std::ranges::find(words, StringRef("unsigned")); sign != words.end())
    std::rotate(words.begin(), sign, sign + 1);
  return llvm::join(words, " ");
}

bool isDefault(const std::vector<std::string> &arguments) {
  StringRef last = arguments.back();
  if (last.starts_with("std::allocator<"))
    return true;
  return llvm::any_of(
      std::array{"char_traits", "less", "hash", "equal_to", "default_delete"},
      [&](const char *name) { return last == format("std::{0}<{1}>", name, arguments[0]); });
}

/// `wstring` for `basic_string` and `wchar_t`.
std::optional<std::string> stringAlias(StringRef name, StringRef character) {
  constexpr std::array<std::pair<const char *, const char *>, 5> prefixes{{{"char", ""},
                                                                           {"wchar_t", "w"},
                                                                           {"char8_t", "u8"},
                                                                           {"char16_t", "u16"},
                                                                           {"char32_t", "u32"}}};
  if (name == "std::basic_string" || name == "std::basic_string_view")
    for (auto [type, prefix] : prefixes)
      if (character == type)
        return format("std::{0}{1}", prefix, name.rsplit("basic_").second);
  return std::nullopt;
}

class Tidier {
public:
  explicit Tidier(unsigned &depth) : depth(depth), nested(depth) {}

  std::string run(StringRef text) {
    while (!(text = text.ltrim()).empty()) {
      if (opaqueLength(text) > 0)
        out += takeGroup(text);
      else if (isWordCharacter(text[0]))
        addWord(text);
      else
        addGroup(text);
    }
    return std::move(out);
  }

private:
  bool endsInName() const {
    return !out.empty() && (isWordCharacter(out.back()) || out.back() == '>' || afterNamePart);
  }

  void addWord(StringRef &text) {
    StringRef word = text.take_while(isWordCharacter);
    text = text.drop_front(word.size());
    if (out.ends_with("::") && isInlineNamespace(word) && text.consume_front("::"))
      return;
    if (word == "const" && endsInName() && !hasDeclarator) {
      out.insert(0, "const ");
      return;
    }
    if (endsInName() || out.ends_with(")"))
      out += ' ';
    afterNamePart = false;
    if (isIntegerWord(word))
      out += integerType(word, text);
    else
      out += llvm::isDigit(word[0]) ? word.rtrim("uUlL") : word;
  }

  void addGroup(StringRef &text) {
    StringRef group = takeGroup(text);
    bool followsName = endsInName();
    afterNamePart = isNamePart(group);
    if (group.starts_with("(lambda at ")) {
      auto [path, position] = inside(group).split(':');
      out +=
          format("{0}(lambda at {1}:{2})", followsName ? " " : "",
                 llvm::sys::path::filename(path.split(" at ").second), position.split(':').first);
    } else if (afterNamePart) {
      out += (followsName ? " " : "") + group.str();
    } else if (group.size() > 1 && group[0] == '<' && followsName) {
      addArguments(listOf(group));
    } else if (group.size() > 1 && group[0] == '(') {
      hasDeclarator = true;
      out += followsName && !text.starts_with("::") ? " (" : "(";
      out += llvm::join(listOf(group), ", ") + ")";
    } else {
      bool isPointer = group == "*" || group == "&";
      hasDeclarator |= isPointer;
      out += (isPointer && (followsName || out.ends_with(")")) ? " " : "") + group.str();
    }
  }

  std::vector<std::string> listOf(StringRef group) {
    std::vector<std::string> items;
    for (StringRef item : splitOutside(inside(group), ","))
      items.push_back(Tidier(depth).run(item));
    return items;
  }

  void addArguments(std::vector<std::string> arguments) {
    size_t start = out.find_last_of(" *&") + 1;
    StringRef name = StringRef(out).drop_front(start);
    bool hasDefaults =
        name.starts_with("std::") &&
        !llvm::is_contained<StringRef>({"std::pair", "std::tuple", "std::variant"}, name);
    while (hasDefaults && arguments.size() > 1 && isDefault(arguments))
      arguments.pop_back();
    if (auto alias = arguments.size() == 1 ? stringAlias(name, arguments[0]) : std::nullopt)
      out.replace(start, std::string::npos, *alias);
    else
      out += "<" + llvm::join(arguments, ", ") + ">";
  }

  unsigned &depth;
  Nested nested;
  std::string out;
  bool hasDeclarator = false;
  bool afterNamePart = false;
};

/// The parameter list of a function type, which for a function that returns a function pointer is
/// inside other parentheses.
StringRef parameterList(StringRef text) {
  while (!text.empty()) {
    StringRef group = takeGroup(text);
    if (group.size() < 2 || group[0] != '(' || isNamePart(group) || text.starts_with("::"))
      continue;
    if (!isDeclarator(group))
      return group;
    text = inside(group);
  }
  return {};
}

bool isLambdaPart(StringRef part) { return part.starts_with("'lambda") || part.starts_with("$_"); }

} // namespace

std::string tidy(StringRef name) {
  unsigned depth = 0;
  return attempt([&] { return Tidier(depth).run(name); }).value_or(name.str());
}

bool isInlineNamespace(StringRef name) {
  return llvm::is_contained<StringRef>(
             {"__1", "__2", "__ndk1", "__Cr", "__cxx11", "__n4861", "_V2", "__fs"}, name) ||
         name.starts_with("lts_20") || name.starts_with("debian");
}

std::vector<StringRef> splitOutside(StringRef text, StringRef separator) {
  std::vector<StringRef> parts;
  const char *start = text.data();
  while (!text.empty()) {
    if (!text.starts_with(separator)) {
      takeGroup(text);
      continue;
    }
    parts.push_back(StringRef(start, text.data() - start).trim());
    text = text.drop_front(separator.size());
    start = text.data();
  }
  if (StringRef last = StringRef(start, text.data() - start).trim();
      !last.empty() || !parts.empty())
    parts.push_back(last);
  return parts;
}

StringRef withoutScopes(StringRef name) {
  std::vector<StringRef> parts = splitOutside(name, "::");
  return parts.empty() ? "" : parts.back();
}

StringRef withoutArguments(StringRef name) {
  return name.take_front(name.find('<', std::max<size_t>(opaqueLength(name), 1)));
}

std::vector<StringRef> argumentsOf(StringRef name) {
  name = name.drop_front(withoutArguments(name).size());
  return name.size() < 2 ? std::vector<StringRef>() : splitOutside(inside(takeGroup(name)), ",");
}

std::optional<Signature> parseSignature(StringRef functionType) {
  StringRef list = parameterList(functionType);
  if (list.empty())
    return std::nullopt;
  Signature signature{.text = functionType.str(), .convention = "c++"};
  for (StringRef parameter : splitOutside(inside(list), ","))
    if (parameter != "void")
      signature.parameters.push_back({parameter.str()});
  StringRef before = functionType.take_front(list.data() - functionType.data());
  StringRef after = functionType.drop_front(before.size() + list.size());
  StringRef qualifiers = after.take_front(after.find(')'));
  signature.result = (before.trim() + after.drop_front(qualifiers.size())).str();
  // DWARF does not record noexcept, except in the text of a name.
  if (qualifiers.contains("noexcept"))
    signature.throws = false;
  return signature;
}

StringRef withoutSuffix(StringRef symbol) { return symbol.take_front(symbol.find('.', 1)); }

std::string demangledName(StringRef symbol) {
  // The demangler recurses on the stack, as deep as a name is long.
  constexpr size_t maxLength = 8192;
  std::string mangled = withoutSuffix(symbol).str();
  llvm::ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || mangled.size() > maxLength ||
      demangler.partialDemangle(mangled.c_str()))
    return mangled;
  std::unique_ptr<char, decltype(&std::free)> text(demangler.isFunction()
                                                       ? demangler.getFunctionName(nullptr, nullptr)
                                                       : demangler.finishDemangle(nullptr, nullptr),
                                                   std::free);
  return text ? text.get() : mangled;
}

std::string describeDemangled(StringRef name) {
  std::string prefix;
  std::vector<StringRef> parts = splitOutside(name, "::");
  for (;;) {
    if (parts.size() > 1 && isLambdaPart(parts.end()[-2]))
      parts.pop_back();
    if (parts.empty() || !isLambdaPart(parts.back()))
      break;
    parts.pop_back();
    prefix += parts.empty() ? "lambda" : "lambda in ";
  }
  if (!prefix.empty() && !parts.empty()) {
    // The enclosing function comes with its parameters, and a template with its result too.
    if (StringRef list = parameterList(parts.back()); !list.empty())
      parts.back() = parts.back().take_front(list.data() - parts.back().data());
    std::string function = llvm::join(parts, "::");
    std::vector<StringRef> words = splitOutside(function, " ");
    // An operator's name may have a space in it.
    return prefix + tidy(words.empty() || function.find("operator") != std::string::npos
                             ? function
                             : words.back());
  }
  return prefix + tidy(llvm::join(parts, "::"));
}

std::optional<std::string> describeBlockSymbol(StringRef symbol) {
  size_t end = symbol.rfind("_block_invoke");
  if (end == StringRef::npos)
    return std::nullopt;
  StringRef owner = symbol.take_front(end);
  if (!owner.consume_front("__"))
    return "block";
  // An Objective-C method's name follows its length.
  return "block in " + describeDemangled(demangledName(owner.drop_while(llvm::isDigit)));
}

} // namespace closure::cxx
