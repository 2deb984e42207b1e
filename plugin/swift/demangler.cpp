#include "swift/demangler.h"

#include "core/error.h"

#include <dlfcn.h>

namespace closure::swift {
namespace {

/// Substitutions let a short name stand for a huge tree, so long ones are refused.
constexpr size_t maxNameLength = 2048;

template <class Function> void bind(void *handle, Function *&function, const char *symbol) {
  function = reinterpret_cast<Function *>(dlsym(handle, symbol));
  if (!function)
    fail("this Swift toolchain's demangler lacks {0}. Use Swift 6.0 or later", symbol);
}

void checkLength(llvm::StringRef name) {
  if (name.size() > maxNameLength)
    fail("a Swift name is longer than {0} bytes", maxNameLength);
}

} // namespace

/// The toolchain ships no headers for these, so they are declared by their C++ ABI.
struct Demangler::Library {
  using NativeResolver = std::function<void *(uint8_t, int, int32_t, const void *)>;

  /// swift::Demangle::Context, which holds only its demangler. That is also the node factory.
  struct Context {
    void *demangler;
    std::array<void *, 3> spare;
  } context{};

  void (*construct)(Context *);
  void (*destroy)(Context *);
  void (*clear)(Context *);
  void *(*demangleSymbol)(Context *, llvm::StringRef);
  void *(*demangleType)(void *, llvm::StringRef, NativeResolver);
  void *(*createNode)(void *, uint16_t);
  void *(*createIndexNode)(void *, uint16_t, uint64_t);
  void (*addChild)(void *, void *, void *);
  const char *(*kindName)(uint16_t);
  std::string (*dump)(void *);
  size_t (*simplify)(const char *, char *, size_t);

  std::vector<llvm::StringRef> kinds;

  /// Asks for names in order and stops at the match, since a number past the last is undefined.
  uint16_t kindNamed(llvm::StringRef name) {
    size_t number = llvm::find(kinds, name) - kinds.begin();
    for (; number == kinds.size(); number += kinds.back() != name)
      kinds.emplace_back(kindName(number));
    return number;
  }
};

Demangler::Demangler(const std::string &path) : library(std::make_unique<Library>()) {
  // Never closed: it brings in Swift's runtime, which cannot be unloaded.
  void *handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!handle)
    fail("cannot load Swift's demangler: {0}", dlerror());
  Library &l = *library;
  bind(handle, l.construct, "_ZN5swift8Demangle7ContextC1Ev");
  bind(handle, l.destroy, "_ZN5swift8Demangle7ContextD1Ev");
  bind(handle, l.clear, "_ZN5swift8Demangle7Context5clearEv");
  bind(handle, l.demangleSymbol,
       "_ZN5swift8Demangle7Context20demangleSymbolAsNodeEN4llvm9StringRefE");
  bind(handle, l.demangleType,
       "_ZN5swift8Demangle9Demangler12demangleTypeEN4llvm9StringRefESt8functionIFPNS0_4NodeENS0_"
       "21SymbolicReferenceKindENS0_10DirectnessEiPKvEE");
  bind(handle, l.createNode, "_ZN5swift8Demangle11NodeFactory10createNodeENS0_4Node4KindE");
  bind(handle, l.createIndexNode, "_ZN5swift8Demangle11NodeFactory10createNodeENS0_4Node4KindEm");
  bind(handle, l.addChild, "_ZN5swift8Demangle4Node8addChildEPS1_RNS0_11NodeFactoryE");
  bind(handle, l.kindName, "_ZN5swift8Demangle17getNodeKindStringENS0_4Node4KindE");
  bind(handle, l.dump, "_ZN5swift8Demangle19getNodeTreeAsStringB5cxx11EPNS0_4NodeE");
  bind(handle, l.simplify, "swift_demangle_getSimplifiedDemangledName");
  l.construct(&l.context);
}

Demangler::~Demangler() { library->destroy(&library->context); }

Tree Demangler::take(void *node) {
  std::string dump = node ? library->dump(node) : "";
  library->clear(&library->context);
  return Tree::parse(dump);
}

const Tree &Demangler::symbol(llvm::StringRef name) {
  auto found = symbols.find(name);
  if (found == symbols.end()) {
    checkLength(name);
    found = symbols.try_emplace(name, take(library->demangleSymbol(&library->context, name))).first;
  }
  return found->second;
}

void *Demangler::createNode(const SymbolicReference &reference) {
  void *factory = library->context.demangler;
  void *node =
      library->createIndexNode(factory, library->kindNamed(reference.kind), reference.address);
  if (!reference.isType)
    return node;
  void *type = library->createNode(factory, library->kindNamed("Type"));
  library->addChild(type, node, factory);
  return type;
}

Tree Demangler::type(llvm::StringRef mangled, const Resolver &resolve) {
  checkLength(mangled);
  auto native = [&](uint8_t, int, int32_t offset, const void *at) -> void * {
    size_t position = static_cast<const char *>(at) - mangled.data();
    // No exception may unwind through the library.
    try {
      return createNode(resolve(mangled[position - 1], position, offset));
    } catch (const std::exception &) {
      return nullptr;
    }
  };
  return take(library->demangleType(library->context.demangler, mangled, native));
}

std::string Demangler::display(llvm::StringRef name) const {
  std::string text(maxNameLength, '\0');
  size_t length = name.size() > maxNameLength
                      ? 0
                      : library->simplify(name.str().c_str(), text.data(), text.size());
  text.resize(std::min(length, text.size() - 1));
  // The module, which is all that is around a closure at the top level, is left out.
  if (text.ends_with(" in "))
    text += "top-level code";
  return text.empty() ? name.str() : text;
}

} // namespace closure::swift
