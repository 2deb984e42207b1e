#include "cxx/runtime.h"

#include "core/cached.h"
#include "cxx/spelling.h"

namespace closure::cxx {

TypeRef Runtime::type(Image &image, Die die, CxxType::Derivation derivation) {
  return &types.try_emplace({die.getDebugInfoEntry(), derivation}, *this, image, die, derivation)
              .first->second;
}

TypeRef Runtime::findClassIn(Image &image, const std::string &name, llvm::StringRef identifier) {
  TypeRef found = nullptr;
  image.module().debugInfo().findClass(identifier, [&](Die die) {
    Die parent = parentOf(die);
    bool isLocal = parent && parent.getTag() == llvm::dwarf::DW_TAG_subprogram;
    if (!isLocal && tidy(fullNameOf(die)) == name)
      found = type(image, die);
    return found != nullptr;
  });
  return found;
}

TypeRef Runtime::findClass(Image &near, const std::string &name) {
  return cached(classes, {&near, name}, [&]() -> TypeRef {
    // Different classes share such names.
    llvm::StringRef text = name;
    if (text.empty() || text.contains("(anonymous") || text.contains("lambda") ||
        text.contains("(unnamed"))
      return nullptr;
    llvm::StringRef identifier = withoutArguments(withoutScopes(text));
    if (TypeRef found = findClassIn(near, name, identifier))
      return found;
    // Reading a library's DWARF is slow, so its symbols are asked first.
    std::string mangled = std::to_string(identifier.size()) + identifier.str();
    for (Image &image : program.images())
      if (&image != &near && image.isUsable() &&
          (&image == &*program.images().begin() || image.module().symbols().mentions(mangled) ||
           image.module().symbols().mentions("_OBJC_Class_" + identifier.str())))
        if (TypeRef found = findClassIn(image, name, identifier))
          return found;
    return nullptr;
  });
}

} // namespace closure::cxx
