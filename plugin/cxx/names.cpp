#include "core/error.h"
#include "cxx/dies.h"
#include "cxx/spelling.h"

#include <llvm/ADT/StringExtras.h>

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

/// Whether a typedef is a library's own plumbing, such as `std::vector<int>::value_type`.
bool isPlumbing(Die alias) {
  llvm::StringRef name = nameOf(alias);
  if (name.starts_with("_") || name.contains('<'))
    return true;
  Die parent = parentOf(alias);
  if (!isClass(parent))
    return false;
  std::string owner = templateNameOf(parent);
  return owner.starts_with("std::") || owner.starts_with("__");
}

/// Writes names as a compiler would, for `tidy` to finish.
class Speller {
public:
  std::string qualified(Die die) {
    Nested nested(depth);
    Die parent = parentOf(die);
    bool isScoped = parent && parent.getTag() != DW_TAG_subprogram && !isLambda(die);
    return (isScoped ? qualified(parent) + "::" : "") + own(die);
  }

  /// `declarator` is what has been wrapped around the type so far: `*`, `(*)[3]`.
  std::string type(Die die, const std::string &declarator = "") {
    Nested nested(depth);
    if (!die)
      return "void " + declarator;
    Die target = typeOf(die);
    switch (die.getTag()) {
    case DW_TAG_pointer_type:
      if (Die function = blockFunctionType(target))
        return type(function, "(^" + declarator + ")");
      return pointer(target, "*" + declarator);
    case DW_TAG_reference_type: return pointer(target, "&" + declarator);
    case DW_TAG_rvalue_reference_type: return pointer(target, "&&" + declarator);
    case DW_TAG_ptr_to_member_type:
      return pointer(target, type(referenceOf(die, DW_AT_containing_type)) + "::*" + declarator);
    case DW_TAG_const_type: return qualify("const ", target, declarator);
    case DW_TAG_volatile_type: return qualify("volatile ", target, declarator);
    case DW_TAG_atomic_type: return qualify("_Atomic ", target, declarator);
    case DW_TAG_restrict_type: return type(target, declarator);
    case DW_TAG_array_type: return type(target, declarator + bounds(die));
    case DW_TAG_subprogram:
    case DW_TAG_subroutine_type: return type(target, declarator + parameters(die));
    case DW_TAG_unspecified_type: return "std::nullptr_t " + declarator;
    case DW_TAG_typedef:
      if (isPlumbing(die))
        return type(target, declarator);
      [[fallthrough]];
    default: return qualified(die) + " " + declarator;
    }
  }

  std::string function(Die die) {
    Nested nested(depth);
    if (isLambda(parentOf(die)))
      return lambda(parentOf(die));
    if (nameOf(die).empty())
      return describeDemangled(demangledName(linkageNameOf(die)));
    if (std::optional<std::string> block = describeBlockSymbol(nameOf(die)))
      return *block;
    return nameOf(die).contains('[') ? qualified(die) : tidy(qualified(die));
  }

  std::string lambda(Die type) {
    Die parent = parentOf(type);
    std::string owner;
    if (parent && parent.getTag() == DW_TAG_subprogram)
      owner = function(parent);
    else if (isClass(parent))
      owner = tidy(qualified(parent));
    return owner.empty() ? "lambda" : "lambda in " + owner;
  }

private:
  std::string own(Die die) {
    if (isLambda(die)) {
      Function start;
      setDeclaration(start, die);
      return start.line ? "(lambda at " + start.location() + ")" : "(unnamed lambda)";
    }
    std::string name = nameOf(die).str();
    if (name.empty())
      return die.getTag() == DW_TAG_namespace ? "(anonymous namespace)" : "(unnamed)";
    // With -gsimple-template-names, the arguments are only among the children.
    if (withoutArguments(name) != name || die.getTag() == DW_TAG_namespace)
      return name;
    std::vector<Die> parameters = templateParametersOf(die);
    std::vector<std::string> arguments;
    for (Die parameter : parameters)
      addArgument(parameter, arguments);
    return parameters.empty() ? name : name + "<" + llvm::join(arguments, ", ") + ">";
  }

  void addArgument(Die parameter, std::vector<std::string> &arguments) {
    Nested nested(depth);
    if (parameter.getTag() == DW_TAG_GNU_template_parameter_pack) {
      for (Die element : parameter.children())
        addArgument(element, arguments);
    } else if (parameter.getTag() == DW_TAG_template_type_parameter) {
      arguments.push_back(type(typeOf(parameter)));
    } else if (auto value = parameter.find(DW_AT_const_value)) {
      auto number = static_cast<int64_t>(value->getRawUValue());
      bool isBoolean = nameOf(typeOf(parameter)) == "bool";
      arguments.push_back(isBoolean ? llvm::toStringRef(number != 0).str()
                                    : std::to_string(number));
    } else {
      arguments.push_back(toStringRef(parameter.find(DW_AT_GNU_template_name), "?").str());
    }
  }

  std::string pointer(Die target, const std::string &declarator) {
    bool binds = target && (target.getTag() == DW_TAG_subroutine_type ||
                            target.getTag() == DW_TAG_array_type);
    return type(target, binds ? "(" + declarator + ")" : declarator);
  }

  std::string qualify(const char *qualifier, Die target, const std::string &declarator) {
    Tag tag = target ? target.getTag() : DW_TAG_null;
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_ptr_to_member_type)
      return type(target, qualifier + declarator);
    std::string rest = type(target, declarator);
    bool isMoot = tag == DW_TAG_reference_type || rest.starts_with(qualifier);
    return isMoot ? rest : qualifier + rest;
  }

  static std::string bounds(Die array) {
    std::string text;
    for (Die range : childrenOf(array, DW_TAG_subrange_type)) {
      std::optional<uint64_t> count = countOf(range);
      text += "[" + (count ? std::to_string(*count) : "") + "]";
    }
    return text;
  }

  std::string parameters(Die function) {
    std::vector<std::string> list;
    for (Die parameter : parametersOf(function))
      if (!flagOf(parameter, DW_AT_artificial))
        list.push_back(type(typeOf(parameter)));
    if (!list.empty() && !childrenOf(function, DW_TAG_unspecified_parameters).empty())
      list.emplace_back("...");
    return "(" + llvm::join(list, ", ") + ")";
  }

  unsigned depth = 0;
};

template <class Spell> std::string orUnknown(Spell spell) { return attempt(spell).value_or("?"); }

} // namespace

Function lambdaOf(Die type) {
  Function function{orUnknown([&] { return Speller().lambda(type); })};
  setDeclaration(function, type);
  // GCC places the type where the list of captures ends.
  if (type.getTag() == DW_TAG_structure_type)
    for (Die member : childrenOf(type, DW_TAG_member))
      if (uint32_t line = lineOf(member); line != 0 && toUnsigned(member.find(DW_AT_decl_file)) ==
                                                           toUnsigned(type.find(DW_AT_decl_file)))
        function.line = std::min(function.line, line);
  return function;
}

std::string fullNameOf(Die die) {
  return orUnknown([&] { return Speller().qualified(die); });
}

std::string templateNameOf(Die type) {
  constexpr unsigned maxScopes = 32;
  std::string name = withoutArguments(nameOf(type)).str();
  Die scope = parentOf(type);
  for (unsigned count = 0; scope && count < maxScopes; ++count, scope = parentOf(scope))
    if (!isInlineNamespace(nameOf(scope)))
      name = withoutArguments(nameOf(scope)).str() + "::" + name;
  return name;
}

std::string typeNameOf(Die type) {
  return orUnknown([&] { return tidy(Speller().type(type)); });
}

std::string functionNameOf(Die function) {
  return orUnknown([&] { return Speller().function(function); });
}

std::optional<Signature> signatureOf(Die function) {
  return function ? parseSignature(typeNameOf(function)) : std::nullopt;
}

} // namespace closure::cxx
