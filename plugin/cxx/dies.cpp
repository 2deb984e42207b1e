#include "cxx/dies.h"

#include "core/error.h"
#include "cxx/spelling.h"

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

/// No chain of typedefs, origins or scopes is longer, unless the DWARF is damaged.
constexpr unsigned maxChain = 64;

Tag tagOf(Die die) { return die ? die.getTag() : DW_TAG_null; }

Die nextDeclaration(Die die) {
  for (Attribute link : {DW_AT_abstract_origin, DW_AT_specification})
    if (hasAttribute(die, link))
      return die.getAttributeValueAsReferencedDie(link);
  return {};
}

void visitVariables(Die block, llvm::function_ref<void(Die)> visit, unsigned &depth) {
  Nested nested(depth);
  for (Die child : block.children()) {
    if (child.getTag() == DW_TAG_variable || child.getTag() == DW_TAG_formal_parameter)
      visit(child);
    else if (child.getTag() == DW_TAG_lexical_block ||
             child.getTag() == DW_TAG_GNU_formal_parameter_pack)
      visitVariables(child, visit, depth);
  }
}

} // namespace

bool isClass(Die die) {
  Tag tag = tagOf(die);
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

Die unqualified(Die type) {
  for (unsigned step = 0; step < maxChain; ++step) {
    switch (tagOf(type)) {
    case DW_TAG_typedef:
    case DW_TAG_template_alias:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type: type = typeOf(type); break;
    default: return type;
    }
  }
  return {};
}

Die declarationOf(Die die) {
  for (unsigned step = 0; step < maxChain; ++step) {
    Die next = nextDeclaration(die);
    if (!next)
      break;
    die = next;
  }
  return die;
}

Die parentOf(Die die) {
  Die parent = declarationOf(die).getParent();
  while (tagOf(parent) == DW_TAG_lexical_block)
    parent = parent.getParent();
  if (!parent || !parent.getParent())
    return {};
  return throughSignature(parent);
}

std::vector<Die> templateParametersOf(Die die) {
  std::vector<Die> found;
  for (unsigned step = 0; die && found.empty() && step < maxChain; ++step) {
    for (Die child : die.children())
      if (child.getTag() == DW_TAG_template_type_parameter ||
          child.getTag() == DW_TAG_template_value_parameter ||
          child.getTag() == DW_TAG_GNU_template_template_param ||
          child.getTag() == DW_TAG_GNU_template_parameter_pack)
        found.push_back(child);
    die = nextDeclaration(die);
  }
  return found;
}

std::vector<Die> parametersOf(Die function) {
  std::vector<Die> found;
  if (!function)
    return found;
  for (Die child : originOf(function).children()) {
    if (child.getTag() == DW_TAG_formal_parameter)
      found.push_back(child);
    else if (child.getTag() == DW_TAG_GNU_formal_parameter_pack)
      llvm::append_range(found, childrenOf(child, DW_TAG_formal_parameter));
  }
  return found;
}

void forEachVariable(Die function, llvm::function_ref<void(Die)> visit) {
  unsigned depth = 0;
  if (function)
    visitVariables(function, visit, depth);
  if (function && originOf(function) != function)
    visitVariables(originOf(function), visit, depth);
}

bool isAlias(Die variable) {
  Die type = unqualified(typeOf(variable));
  if (flagOf(variable, DW_AT_artificial) || type.getTag() == DW_TAG_reference_type ||
      type.getTag() == DW_TAG_rvalue_reference_type)
    return true;
  // Anything after its offset in the frame follows a pointer there.
  llvm::ArrayRef<uint8_t> location =
      toBlock(variable.find(DW_AT_location)).value_or(llvm::ArrayRef<uint8_t>());
  llvm::DataExtractor data(location, true, wordSize);
  uint64_t offset = 0;
  if (data.getU8(&offset) != DW_OP_fbreg)
    return false;
  data.getSLEB128(&offset);
  return data.getU8(&offset) == DW_OP_deref;
}

bool isCallOperator(Die function) { return nameOf(function).starts_with("operator()"); }

bool isLambda(Die type) {
  if (!isClass(type) || (!nameOf(type).empty() && !nameOf(type).starts_with("<lambda")))
    return false;
  // Clang's is an unnamed `class`. GCC's is an unnamed `struct` whose methods nobody wrote.
  bool isClangs = type.getTag() == DW_TAG_class_type;
  std::vector<Die> methods = childrenOf(type, DW_TAG_subprogram);
  // Clang lists no operator() that is never called, but nobody writes a class that is all private.
  if (isClangs && methods.empty())
    return llvm::none_of(type.children(), [](Die child) {
      return toUnsigned(child.find(DW_AT_accessibility), DW_ACCESS_private) != DW_ACCESS_private;
    });
  return llvm::any_of(methods, [&](Die method) {
    // Either compiler may list only a constructor or a destructor, which is named after the lambda.
    return nameOf(method).contains("<lambda") ||
           nameOf(method).ltrim('~').starts_with("(lambda at ") ||
           (isCallOperator(method) && (isClangs || flagOf(method, DW_AT_artificial)));
  });
}

Die blockFunctionType(Die pointee) {
  if (isClass(pointee) && flagOf(pointee, DW_AT_APPLE_block))
    for (Die member : pointee.children())
      if (nameOf(member) == "__FuncPtr")
        return typeOf(typeOf(member));
  return {};
}

} // namespace closure::cxx
