#include "swift/tree.h"

#include "core/error.h"

namespace closure::swift {
namespace {

constexpr size_t maxDepth = 256;

size_t depthOf(llvm::StringRef line) { return (line.size() - line.ltrim(' ').size()) / 2; }

Tree parseNode(llvm::StringRef &dump) {
  size_t depth = depthOf(dump);
  if (depth > maxDepth)
    fail("a Swift name is nested more than {0} deep", maxDepth);
  llvm::StringRef line;
  std::tie(line, dump) = dump.ltrim(' ').split('\n');
  if (!line.consume_front("kind="))
    fail("the toolchain's demangler cannot read this name. Use a toolchain at least as new as the "
         "one that built the program");
  auto [kind, payload] = line.split(", ");
  Tree tree{kind.str()};
  if (payload.consume_front("text=\""))
    tree.text = payload.drop_back(payload.ends_with("\"") ? 1 : 0);
  else if (payload.consume_front("index="))
    payload.getAsInteger(10, tree.index);
  while (depthOf(dump) > depth)
    tree.children.push_back(parseNode(dump));
  if (tree.is("Type") && tree.children.size() == 1)
    return std::move(tree.children[0]);
  return tree;
}

} // namespace

const Tree &Tree::operator[](size_t position) const {
  if (position >= children.size())
    fail("a Swift name has a form that is not supported ({0})", kind);
  return children[position];
}

const Tree *Tree::child(llvm::StringRef childKind) const {
  for (const Tree &candidate : children)
    if (candidate.kind == childKind)
      return &candidate;
  return nullptr;
}

const Tree *Tree::find(llvm::StringRef wantedKind) const {
  if (kind == wantedKind)
    return this;
  for (const Tree &candidate : children)
    if (const Tree *found = candidate.find(wantedKind))
      return found;
  return nullptr;
}

Tree Tree::parse(llvm::StringRef dump) { return parseNode(dump); }

bool isNominal(const Tree &tree) {
  return tree.is("Structure", "Class", "Enum", "Protocol", "TypeAlias", "OtherNominalType");
}

Tree unbound(const Tree &tree) {
  if (tree.isA("BoundGeneric"))
    return unbound(tree[0]);
  if (isNominal(tree))
    return {.kind = tree.kind, .children = {unbound(tree[0]), tree[1]}};
  Tree copy = tree;
  if (tree.is("Extension"))
    copy.children[1] = unbound(tree[1]);
  return copy;
}

std::vector<std::string> qualifiedName(const Tree &declaration) {
  if (declaration.is("Module"))
    return {declaration.text};
  if (declaration.is("Extension")) {
    std::vector<std::string> names = qualifiedName(declaration[1]);
    names[0] = declaration[0].text;
    return names;
  }
  std::vector<std::string> names = qualifiedName(declaration[0]);
  if (isNominal(declaration) || declaration.is("Variable"))
    names.push_back(declaration[1].is("Identifier") ? declaration[1].text
                                                    : declaration[1].last().text);
  return names;
}

} // namespace closure::swift
