// Chooses the reader for a type that has a name.
#include "swift/runtime.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

std::string withArguments(llvm::StringRef name, llvm::ArrayRef<TypeRef> arguments) {
  if (arguments.empty())
    return name.str();
  auto names = llvm::map_range(arguments, [](TypeRef type) { return type->name(); });
  return format("{0}<{1}>", name, llvm::join(names, ", "));
}

std::string spell(const Nominal &nominal, llvm::ArrayRef<TypeRef> arguments) {
  std::vector<std::string> parts;
  for (const Nominal::Level &level : nominal.levels) {
    llvm::ArrayRef<TypeRef> own = arguments.take_front(level.parameters);
    parts.push_back(withArguments(level.name, own));
    arguments = arguments.drop_front(own.size());
  }
  return llvm::join(parts, ".");
}

} // namespace

SwiftType::Identity standardIdentity(llvm::StringRef name, const Types &arguments) {
  return {.spelling = withArguments(name, arguments),
          .erased = name.str() + erasedList(arguments),
          .arguments = arguments};
}

TypeRef standardType(Runtime &runtime, llvm::StringRef path, const Types &arguments) {
  if (path == "Optional" && arguments.size() == 1)
    return optionalType(runtime, arguments[0]);
  for (auto *maker : {scalarType, stringType, collectionType})
    if (TypeRef type = maker(runtime, path, arguments))
      return type;
  return nullptr;
}

TypeRef importedType(Runtime &runtime, const std::string &name) {
  std::optional<FixedLayout> fixed = runtime.reflection.importedLayoutOf(name);
  if (!fixed)
    return unknownType(runtime, name, "the program does not describe the layout of " + name);
  return opaqueBytesType(
      runtime, name,
      {fixed->size, std::max<uint64_t>(fixed->alignment, 1), fixed->extraInhabitants});
}

TypeRef nominalType(Runtime &runtime, const Nominal &nominal, Types arguments) {
  if (arguments.size() != nominal.parameters.size())
    arguments.assign(nominal.parameters.size(),
                     unknownType(runtime, "_", "its generic argument is not known"));
  if (nominal.module == "__C")
    return importedType(runtime, nominal.path());
  if (TypeRef type =
          nominal.module == "Swift" ? standardType(runtime, nominal.path(), arguments) : nullptr)
    return type;
  SwiftType::Identity identity{.spelling = spell(nominal, arguments),
                               .erased = hex(nominal.descriptor) + erasedList(arguments),
                               .arguments = std::move(arguments),
                               .nominal = &nominal};
  if (TypeRef type =
          nominal.module == "Synchronization" ? rawStorageType(runtime, identity) : nullptr)
    return type;
  switch (nominal.kind()) {
  case ContextKind::Struct: return structType(runtime, std::move(identity));
  case ContextKind::Enum: return enumType(runtime, std::move(identity));
  case ContextKind::Class:
    identity.kind = SwiftType::Kind::Class;
    return classType(runtime, std::move(identity));
  default: fail("{0} is a protocol, not a type", nominal.path());
  }
}

Bindings bindingsOf(const SwiftType &type) {
  llvm::ArrayRef<TypeRef> rest = type.id.arguments;
  if (!type.id.nominal)
    return {type.id.arguments};
  Bindings bindings;
  for (const Nominal::Level &level : type.id.nominal->levels) {
    if (level.parameters == 0)
      continue;
    bindings.push_back(rest.take_front(level.parameters));
    rest = rest.drop_front(bindings.back().size());
  }
  return bindings;
}

} // namespace closure::swift
