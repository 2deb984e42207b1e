// From a mangled name to a type.
#include "swift/runtime.h"
#include "swift/signature.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

using Kind = SwiftType::Kind;

bool isMarker(const Tree &protocol) {
  return protocol.is("Protocol") && protocol[0].text == "Swift" &&
         llvm::is_contained(
             {"Sendable", "SendableMetatype", "Copyable", "Escapable", "BitwiseCopyable"},
             protocol[1].text);
}

class Resolver {
public:
  Resolver(Runtime &runtime, const Bindings &bindings, const AliasExpander &expandAlias)
      : runtime(runtime), bindings(bindings), expandAlias(expandAlias) {}

  /// `isAbstract` is set where generic code handles the value, so that a metatype is never thin.
  TypeRef resolve(const Tree &tree, bool isAbstract = false) {
    Nested nested(runtime.nesting);
    if (isFunctionTree(tree))
      return function(tree);
    if (TypeRef type = sugar(tree, isAbstract))
      return type;
    if (TypeRef type = structural(tree, isAbstract))
      return type;
    if (TypeRef type = dependent(tree))
      return type;
    if (TypeRef type = existential(tree))
      return type;
    return nominal(tree, isAbstract);
  }

private:
  TypeRef with(const Bindings &inner, const Tree &tree) {
    return Resolver(runtime, inner, expandAlias).resolve(tree);
  }

  Types arguments(llvm::ArrayRef<Tree> trees) {
    Types types;
    for (const Tree &tree : trees)
      types.push_back(resolve(tree, true));
    return types;
  }

  /// Deals out a flat list of arguments to the depths of a generic signature.
  Bindings dealOut(const Tree &signature, const Tree &list) {
    Types flat = arguments(list.children);
    llvm::ArrayRef<TypeRef> rest = flat;
    Bindings result;
    for (const Tree &depth : signature.children) {
      if (!depth.is("DependentGenericParamCount"))
        continue;
      result.push_back(rest.take_front(depth.index));
      rest = rest.drop_front(result.back().size());
    }
    return result;
  }

  TypeRef function(const Tree &tree) {
    const Tree *pattern = tree.child("ImplPatternSubstitutions");
    Bindings own = pattern ? dealOut((*pattern)[0], (*pattern)[1]) : bindings;
    return functionType(runtime,
                        shapeOfTree(tree, [&](const Tree &part) { return with(own, part); }));
  }

  TypeRef sugar(const Tree &tree, bool isAbstract) {
    if (tree.is("SugaredParen", "DynamicSelf", "InOut", "Owned", "Shared", "DependentGenericType"))
      return resolve(tree.last(), isAbstract);
    if (tree.is("SugaredOptional"))
      return optionalType(runtime, resolve(tree[0], isAbstract));
    if (tree.is("SugaredArray", "SugaredDictionary"))
      return standardType(runtime, tree.is("SugaredArray") ? "Array" : "Dictionary",
                          arguments(tree.children));
    return nullptr;
  }

  TypeRef structural(const Tree &tree, bool isAbstract) {
    if (tree.is("Tuple"))
      return tuple(tree, isAbstract);
    if (tree.is("Weak"))
      return referenceStorageType(runtime, Kind::Weak, resolve(tree[0]));
    if (tree.is("Unowned"))
      return referenceStorageType(runtime, Kind::Unowned, resolve(tree[0]));
    if (tree.is("Unmanaged"))
      return referenceStorageType(runtime, Kind::UnownedUnsafe, resolve(tree[0]));
    if (tree.is("SILBoxType"))
      return boxType(runtime, resolve(tree[0]));
    if (tree.is("SILBoxTypeWithLayout"))
      return boxType(runtime, with(tree.children.size() == 3 ? dealOut(tree[1], tree[2]) : bindings,
                                   tree[0][0][0]));
    if (tree.is("BuiltinTypeName"))
      return builtinType(runtime, llvm::StringRef(tree.text).split('.').second);
    if (tree.is("Metatype"))
      return metatype(tree, isAbstract);
    return nullptr;
  }

  TypeRef tuple(const Tree &tree, bool isAbstract) {
    Types elements;
    std::vector<std::string> labels;
    for (const Tree &element : tree.children) {
      const Tree *label = element.child("TupleElementName");
      labels.push_back(label ? label->text : "");
      elements.push_back(resolve(element.last(), isAbstract));
    }
    return tupleType(runtime, elements, labels);
  }

  TypeRef metatype(const Tree &tree, bool isAbstract) {
    const Tree &named = tree.last();
    TypeRef instance = resolve(named);
    // Only a class or a generic parameter can stand for more than one type.
    bool isThin = !isAbstract && !instance->is(Kind::Class) && !named.isA("Dependent") &&
                  (!named.is("Metatype") || instance->isEmpty());
    return metatypeType(runtime, instance,
                        tree.children.size() > 1 ? tree[0].text == "@thin" : isThin);
  }

  TypeRef dependent(const Tree &tree) {
    if (tree.is("DependentGenericParamType")) {
      uint64_t depth = tree[0].index;
      if (TypeRef type = boundTo(bindings, depth, tree[1].index))
        return type;
      std::string name(1, static_cast<char>('A' + (tree[1].index % 26)));
      return unknownType(runtime, depth == 0 ? name : name + std::to_string(depth),
                         "its generic argument is not recorded here");
    }
    if (tree.is("DependentMemberType"))
      return member(resolve(tree[0]), tree[1].text.empty() ? tree[1][0].text : tree[1].text);
    if (!tree.is("OpaqueType"))
      return nullptr;
    if (!tree[0].is("OpaqueTypeDescriptorSymbolicReference"))
      return unknownType(runtime, "some", "the type behind `some` is not recorded here");
    Bindings own;
    for (const Tree &level : tree[2].children)
      if (!level.children.empty())
        own.push_back(arguments(level.children));
    return with(own, runtime.descriptors.underlyingType(tree[0].index, tree[1].index));
  }

  TypeRef member(TypeRef base, const std::string &name) {
    const Nominal *nominal = base->id.nominal;
    if (!nominal && base->isFullyKnown())
      nominal = runtime.descriptors.named(
          {.kind = "Structure",
           .children = {{"Module", "Swift"},
                        {"Identifier", base->id.erased.substr(0, base->id.erased.find('<'))}}});
    const Tree *witness = nominal ? runtime.reflection.associatedType(*nominal, name) : nullptr;
    if (!witness)
      return unknownType(runtime, base->name() + "." + name, "the associated type is not recorded");
    return with(bindingsOf(*base), *witness);
  }

  bool addConstraints(const Tree &tree, Constraints &constraints) {
    if (tree.is("ProtocolListWithAnyObject", "ProtocolListWithClass", "ConstrainedExistential")) {
      constraints.isAnyObject |= tree.is("ProtocolListWithAnyObject");
      if (tree.is("ProtocolListWithClass"))
        constraints.superclass = resolve(tree[1]);
      if (tree.is("ConstrainedExistential"))
        for (const Tree &requirement : tree[1].children)
          if (requirement.is("DependentGenericSameTypeRequirement"))
            constraints.primaryArguments.push_back(resolve(requirement[1], true));
      return addConstraints(tree[0], constraints);
    }
    if (!tree.is("ProtocolList"))
      return false;
    for (const Tree &protocol : tree[0].children) {
      if (isMarker(protocol))
        constraints.markers.push_back(protocol[1].text);
      else if (const Nominal *found = runtime.descriptors.named(protocol))
        constraints.protocols.push_back(found);
      else
        return false;
    }
    return true;
  }

  TypeRef existential(const Tree &tree) {
    if (tree.is("ExistentialMetatype"))
      return existentialMetatypeType(runtime, resolve(tree.last()));
    if (tree.is("SymbolicExtendedExistentialType"))
      return extendedExistentialType(runtime, tree[0].index, arguments(tree[1].children));
    if (!tree.isA("ProtocolList") && !tree.is("ConstrainedExistential"))
      return nullptr;
    Constraints constraints;
    if (!addConstraints(tree, constraints))
      return unknownType(runtime, "?", "no loaded file describes its protocol");
    return existentialType(runtime, constraints);
  }

  /// Outermost first, as metadata lists them.
  void collectArguments(const Tree &tree, Types &into, bool isAbstract) {
    if (tree.isA("BoundGeneric")) {
      collectArguments(tree[0], into, isAbstract);
      for (const Tree &argument : tree[1].children)
        into.push_back(resolve(argument, isAbstract));
    } else if (isNominal(tree) || tree.is("Extension")) {
      collectArguments(tree[tree.is("Extension") ? 1 : 0], into, isAbstract);
    }
  }

  TypeRef alias(const Tree &tree, const std::vector<std::string> &names, const Types &given) {
    if (names == std::vector<std::string>{"Swift", "AnyObject"})
      return existentialType(runtime, {.isAnyObject = true});
    if (names == std::vector<std::string>{"Swift", "Void"})
      return tupleType(runtime, {}, {});
    const Tree *expansion = expandAlias ? expandAlias(tree) : nullptr;
    if (!expansion)
      return nullptr;
    // DWARF gives a generic alias's expansion with its arguments already put in.
    return given.empty() || tree.find("DependentGenericParamType") ? resolve(*expansion)
                                                                   : with({given}, *expansion);
  }

  TypeRef nominal(const Tree &tree, bool isAbstract) {
    Tree plain = unbound(tree);
    bool isSymbolic = plain.is("TypeSymbolicReference");
    if (plain.is("AccessorFunctionReference"))
      return unknownType(runtime, "?",
                         "only a symbol names its type, and the file has been stripped");
    if (!isSymbolic && !isNominal(plain))
      return unknownType(runtime, "?", "its kind of type is not supported (" + plain.kind + ")");
    std::vector<std::string> names =
        isSymbolic ? std::vector<std::string>{"", ""} : qualifiedName(plain);
    std::string path = llvm::join(llvm::drop_begin(names), ".");
    Types given;
    collectArguments(tree, given, isAbstract || path != "Optional");
    if (TypeRef type = plain.is("TypeAlias") ? alias(tree, names, given) : nullptr)
      return type;
    if (TypeRef type = names[0] == "Swift" ? standardType(runtime, path, given) : nullptr)
      return type;
    if (names[0] == "__C")
      return importedType(runtime, path);
    if (const Nominal *found = runtime.descriptors.named(plain))
      return nominalType(runtime, *found, std::move(given));
    if (plain.is("Class"))
      return classType(runtime, {Kind::Class, path, "?"});
    return unknownType(runtime, path, "the program does not describe the layout of " + path);
  }

  Runtime &runtime;
  const Bindings &bindings;
  const AliasExpander &expandAlias;
};

} // namespace

TypeRef typeNamed(Runtime &runtime, const Tree &tree, const Bindings &bindings,
                  const AliasExpander &expandAlias) {
  try {
    return cached(runtime.typesByName, {&tree, bindings},
                  [&] { return Resolver(runtime, bindings, expandAlias).resolve(tree); });
  } catch (const Error &error) {
    return unknownType(runtime, "?", error.what());
  }
}

TypeRef recordedType(Runtime &runtime, Address address, const Bindings &bindings) {
  try {
    return typeNamed(runtime, runtime.descriptors.mangledTypeAt(address), bindings);
  } catch (const Error &error) {
    return unknownType(runtime, "?", error.what());
  }
}

} // namespace closure::swift
