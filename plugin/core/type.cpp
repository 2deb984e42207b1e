#include "core/type.h"

#include "core/error.h"
#include "core/text.h"

namespace closure {

Node Node::leaf(std::string head, Scalar scalar) {
  Node node;
  node.value.head = std::move(head);
  node.value.scalar = std::move(scalar);
  return node;
}

Node Node::unavailable(std::string why) {
  Node node;
  node.value.unavailable = std::move(why);
  return node;
}

Node Node::sequence(Shape shape, uint64_t count, std::function<Slot(uint64_t)> child) {
  Node node;
  node.value.shape = shape;
  node.value.count = count;
  node.child = std::move(child);
  node.brackets = "[]";
  return node;
}

Node Node::elements(const Type &element, const Place &base, uint64_t count, uint64_t first) {
  uint64_t stride = count == 0 ? 0 : element.extent().stride();
  Node node = sequence(Shape::Elements, count, [=, type = &element](uint64_t index) {
    return Slot{elementName(first + index), type, base + ((first + index) * stride)};
  });
  node.firstIndex = first;
  return node;
}

void Node::setChildren(Shape shape, std::vector<Slot> slots) {
  value.shape = shape;
  value.count = slots.size();
  child = [slots = std::move(slots)](uint64_t index) { return slots[index]; };
}

void Node::explainFirst(std::function<void(Sketch &)> more) {
  explain = [first = std::move(more), rest = std::move(explain)](Sketch &sketch) {
    first(sketch);
    if (rest)
      rest(sketch);
  };
}

const References &Type::references() const {
  if (!compiled) {
    compiled = std::make_unique<References>(References{.isPartial = true});
    References listed;
    try {
      listReferences(listed);
    } catch (const Error &) {
      listed.isPartial = true;
    }
    *compiled = std::move(listed);
  }
  return *compiled;
}

std::string elementName(uint64_t index) { return "[" + std::to_string(index) + "]"; }

Slot entrySlot(uint64_t index, Slot key, Slot value) {
  key.name = "key";
  value.name = "value";
  return {.name = elementName(index),
          .open = [key = std::move(key), value = std::move(value)](Reader &) {
            Node node;
            node.value.type = "(key: " + key.type->name() + ", value: " + value.type->name() + ")";
            node.setChildren(Shape::Entry, {key, value});
            return node;
          }};
}

Node Reader::open(const Slot &slot) {
  Node node;
  try {
    if (!slot.unavailable.empty())
      node = Node::unavailable(slot.unavailable);
    else
      node = slot.open ? slot.open(*this) : openInside(*slot.type, slot.place);
  } catch (const Error &error) {
    node = Node::unavailable(error.what());
  }
  Value &value = node.value;
  value.name = slot.name;
  value.keyword = slot.keyword;
  value.mode = slot.mode;
  if (value.type.empty() && slot.type)
    value.type = slot.type->name();
  if (!value.address)
    value.address = slot.place.address();
  value.isCallable |= value.closure || (slot.type && slot.type->isCallable());
  return node;
}

Node Reader::openInside(const Type &type, const Place &place) {
  Nested nested(nesting);
  return type.open(place, *this);
}

Node Reader::text(const Place &place, uint64_t length) {
  std::string bytes(std::min({length, limits.stringLength, limits.text}), '\0');
  place.read(memory, {reinterpret_cast<uint8_t *>(bytes.data()), bytes.size()});
  limits.text -= bytes.size();
  bool cut = bytes.size() < length;
  if (cut)
    dropPartialCharacter(bytes);
  std::string head = quoted(bytes) + (cut ? "..." : "");
  Node node = Node::leaf(std::move(head), std::move(bytes));
  node.value.truncated = cut;
  return node;
}

Slot childOf(const Node &node, uint64_t index) {
  try {
    return node.child(index);
  } catch (const Error &error) {
    return {.name = elementName(index), .unavailable = error.what()};
  }
}

} // namespace closure
