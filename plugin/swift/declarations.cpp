#include "swift/declarations.h"

#include "debuginfo/die.h"
#include "swift/runtime.h"
#include "swift/signature.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

using namespace llvm::dwarf;

llvm::StringRef mangledNameOf(Die type) {
  // Not from its specification: that is the generic type, without these arguments.
  llvm::StringRef name = toStringRef(type.find(DW_AT_linkage_name));
  if (name.empty())
    name = toStringRef(type.find(DW_AT_name));
  return Demangler::isMangled(name) ? name : "";
}

const Tree *ownTree(Runtime &runtime, Die type) {
  llvm::StringRef name = mangledNameOf(type);
  return name.empty() ? nullptr : &runtime.demangler.symbol(name)[0][0];
}

/// The mangled name of the type under any qualifiers, aliases and unnamed wrappers.
const Tree *treeOf(Runtime &runtime, Die type) {
  constexpr unsigned maxWrappers = 32;
  for (unsigned step = 0; type && step < maxWrappers; ++step) {
    // `weak` and `unowned` are typedefs too, but are not aliases.
    if (const Tree *own = ownTree(runtime, type); own && own->is("Weak", "Unowned", "Unmanaged"))
      break;
    Die inner = typeOf(type);
    if (type.getTag() == DW_TAG_structure_type && mangledNameOf(type).empty())
      inner = typeOf(type.getFirstChild());
    else if (type.getTag() != DW_TAG_typedef && type.getTag() != DW_TAG_const_type)
      break;
    if (!inner)
      break;
    type = inner;
  }
  return ownTree(runtime, type);
}

/// An alias inside another type is named but not defined there. Its typedef is in the same unit.
const Tree *expandAlias(Runtime &runtime, llvm::DWARFUnit &unit, const Tree &alias) {
  for (const llvm::DWARFDebugInfoEntry &entry : unit.dies()) {
    Die die(&unit, &entry);
    if (const Tree *own = entry.getTag() == DW_TAG_typedef ? ownTree(runtime, die) : nullptr;
        own && *own == alias)
      return treeOf(runtime, die);
  }
  return nullptr;
}

} // namespace

bool Declaration::takesNoSlot() const {
  return isConstant && type->isEmpty() && (!isGeneric || type->is(SwiftType::Kind::Metatype));
}

Declaration declarationOf(Runtime &runtime, Die die, const Bindings &bindings) {
  llvm::StringRef name = nameOf(die);
  Die type = typeOf(die);
  Declaration declaration{.die = die,
                          .isConstant = type && type.getTag() == DW_TAG_const_type,
                          .isLazy = name.consume_front(lazyStoragePrefix)};
  declaration.name = name;
  try {
    const Tree *tree = treeOf(runtime, type);
    if (!tree)
      fail("its debug information names no type");
    declaration.isGeneric = tree->find("DependentGenericParamType") != nullptr;
    declaration.type = typeNamed(runtime, *tree, bindings, [&](const Tree &alias) {
      return expandAlias(runtime, *die.getDwarfUnit(), alias);
    });
    // An async function gives a boxed `var` the type of its box, but the location of its value.
    if (declaration.type->is(SwiftType::Kind::Box))
      declaration.type = declaration.type->id.arguments[0];
  } catch (const Error &error) {
    declaration.type = unknownType(runtime, "?", error.what());
  }
  return declaration;
}

std::vector<Declaration> parametersOf(Runtime &runtime, const Code &code,
                                      const Bindings &bindings) {
  std::vector<Declaration> parameters;
  for (Die die : childrenOf(code.body, DW_TAG_formal_parameter))
    parameters.push_back(declarationOf(runtime, die, bindings));
  return parameters;
}

std::vector<Declaration> variablesAround(Runtime &runtime, const Code &code,
                                         const Bindings &bindings) {
  std::vector<Declaration> variables;
  std::vector<Die> blocks{code.enclosing};
  while (!blocks.empty()) {
    Die block = blocks.back();
    blocks.pop_back();
    llvm::append_range(blocks, childrenOf(block, DW_TAG_lexical_block));
    for (Tag tag : {DW_TAG_formal_parameter, DW_TAG_variable})
      for (Die die : childrenOf(block, tag))
        if (lineOf(die) <= code.function.line && !nameOf(die).starts_with("$τ"))
          variables.push_back(declarationOf(runtime, die, bindings));
  }
  return variables;
}

const FunctionShape *bodyShape(Runtime &runtime, const Code &code, const Bindings &bindings) {
  return code.type() ? shapeOf(*typeNamed(runtime, *code.type(), bindings)) : nullptr;
}

Types argumentsOf(Runtime &runtime, const Code &code, const Bindings &bindings) {
  const FunctionShape *shape = bodyShape(runtime, code, bindings);
  if (!shape)
    fail("the type of {0} is not known", code.function.name);
  return {shape->parts.begin(), shape->parts.end() - 1};
}

std::vector<GenericParameter> genericParametersAmong(llvm::ArrayRef<Die> variables) {
  std::vector<GenericParameter> parameters;
  for (Die die : variables) {
    llvm::StringRef name = nameOf(die);
    uint64_t depth = 0;
    uint64_t index = 0;
    if (name.consume_front("$τ_") && !name.consumeInteger(10, depth) && name.consume_front("_") &&
        !name.consumeInteger(10, index))
      parameters.push_back({die, nameOf(typeOf(die)).str(), depth, index});
  }
  return parameters;
}

Bindings specialisedBindings(Runtime &runtime, const Code &code) {
  Bindings bindings;
  if (!code.specialisation)
    return bindings;
  Types arguments;
  for (const Tree &part : code.specialisation->children)
    if (part.is("GenericSpecializationParam"))
      arguments.push_back(typeNamed(runtime, part[0], {}));
  std::vector<GenericParameter> parameters = genericParametersOf(code);
  std::ranges::sort(parameters, {},
                    [](const GenericParameter &each) { return std::pair(each.depth, each.index); });
  if (parameters.size() == arguments.size())
    for (auto [parameter, argument] : llvm::zip(parameters, arguments))
      bind(bindings, parameter.depth, parameter.index, argument);
  return bindings;
}

std::vector<GenericParameter> genericParametersOf(const Code &code) {
  return genericParametersAmong(childrenOf(code.body, DW_TAG_variable));
}

} // namespace closure::swift
