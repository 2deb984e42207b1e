#include "core/tree.h"

#include "core/summary.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <map>

namespace closure {
namespace {

class TreeBuilder {
public:
  explicit TreeBuilder(Reader &reader) : reader(reader), budget(reader.limits.values) {}

  Value build(const Slot &slot) {
    Value root;
    open(slot, root, 0, noParent);
    for (size_t next = 0; next < parents.size(); ++next)
      expand(next);
    for (const Parent &parent : llvm::reverse(parents))
      summarise(*parent.value, parent.node.brackets);
    return root;
  }

private:
  static constexpr size_t noParent = SIZE_MAX;

  struct Parent {
    Value *value;
    Node node;
    uint32_t depth;
    size_t parent;
  };

  void open(const Slot &slot, Value &value, uint32_t depth, size_t parent) {
    Node node = reader.open(slot);
    value = std::move(node.value);
    if (!node.expands) {
      value.shape = Shape::Leaf;
      value.count = 0;
    }
    if (node.identity && value.count > 0) {
      auto [first, isNew] = shown.try_emplace(*node.identity, parents.size());
      if (!isNew)
        value.link = pathOf(first->second);
    }
    if (value.count > 0 && value.link.empty())
      parents.push_back({&value, std::move(node), depth, parent});
    else
      summarise(value, node.brackets);
  }

  void expand(size_t index) {
    Parent &parent = parents[index];
    Value &value = *parent.value;
    // An entry is only a pair of a key and a value: it is never cut, and is no level of its own.
    bool isEntry = value.shape == Shape::Entry;
    uint64_t count = value.count;
    if (!isEntry) {
      bool tooDeep = parent.depth >= std::min(reader.limits.depth, Limits::maxDepth);
      count = tooDeep ? 0 : std::min({count, reader.limits.children, budget});
    }
    budget -= std::min(count, budget);
    // The children must not move, since those that have children of their own are pointed to.
    value.children.reserve(count);
    bool isCollection = value.shape == Shape::Elements || value.shape == Shape::Entries;
    while (value.children.size() < count) {
      Slot child = childOf(parent.node, value.children.size());
      open(child, value.children.emplace_back(), parent.depth + (isEntry ? 0 : 1), index);
      // A collection that cannot even find an element is damaged, and its count may be too.
      if (isCollection && !child.type && !child.open)
        break;
    }
    value.truncated |= value.children.size() < value.count;
    parent.node.child = nullptr;
  }

  std::string pathOf(size_t index) const {
    std::vector<const std::string *> names;
    for (; parents[index].parent != noParent; index = parents[index].parent)
      names.push_back(&parents[index].value->name);
    std::string path = parents[index].value->name;
    for (const std::string *name : llvm::reverse(names))
      path = childPath(path, *name);
    return path;
  }

  Reader &reader;
  uint64_t budget;
  std::deque<Parent> parents;
  std::map<std::pair<Address, const void *>, size_t> shown;
};

struct BoxHolder {
  Value *capture;
  std::string closure;
};

void collectBoxes(Value &value, const std::string &path,
                  std::map<Address, std::vector<BoxHolder>> &holders) {
  for (Value &child : value.children) {
    if (child.box)
      holders[child.box->address].push_back({&child, path});
    if (!child.children.empty())
      collectBoxes(child, childPath(path, child.name), holders);
  }
}

} // namespace

Value decode(const Slot &slot, Reader &reader) { return TreeBuilder(reader).build(slot); }

void markSharedBoxes(std::vector<Value> &values) {
  constexpr size_t maxNamed = 8;
  std::map<Address, std::vector<BoxHolder>> holders;
  for (Value &value : values)
    collectBoxes(value, value.name, holders);
  for (auto &[box, sharers] : holders)
    for (BoxHolder &holder : sharers)
      for (const BoxHolder &other : llvm::ArrayRef(sharers).take_front(maxNamed))
        if (other.closure != holder.closure)
          holder.capture->sharedWith.push_back(other.closure);
}

} // namespace closure
