#include "blocks/objc.h"

#include "core/words.h"

namespace closure::blocks {
namespace {

struct ClassHeader {
  Address metaclass;
  Address superclass;
  Address name;
  uint64_t version;
  uint64_t info;
  uint64_t instanceSize;

  bool isClass() const { return field<0, 2>(info) == 1; }
  bool isMetaclass() const { return field<0, 2>(info) == 2; }
};

} // namespace

std::optional<Instance> readInstance(cxx::Runtime &runtime, Address address) {
  constexpr size_t maxName = 256;
  Memory &memory = runtime.memory;
  Address isa = memory.tryRead<Address>(address).value_or(0);
  Image *image = runtime.program.imageAt(isa);
  std::optional<ClassHeader> header = image ? memory.tryRead<ClassHeader>(isa) : std::nullopt;
  std::optional<ClassHeader> meta =
      header && header->isClass() ? memory.tryRead<ClassHeader>(header->metaclass) : std::nullopt;
  if (!meta || !meta->isMetaclass() || !image->isUsable())
    return std::nullopt;
  auto nameIn = [&](const ClassHeader &each) {
    return attempt([&] { return memory.cString(each.name, maxName); });
  };
  std::string name = nameIn(*header).value_or("");
  if (name.empty() || name != nameIn(*meta))
    return std::nullopt;
  cxx::TypeRef type = runtime.findClass(*image, name);
  bool fits = type && type->isObjectiveC() &&
              type->extent().stride() == alignUp(header->instanceSize, type->extent().alignment);
  return Instance{{.address = address,
                   .kind = "class",
                   .storage = runtime.program.storageOf(address),
                   .size = header->instanceSize,
                   .metadata = isa},
                  name,
                  fits ? type : nullptr};
}

Node instanceNode(const Instance &instance) {
  Address address = instance.object.address;
  Node node = Node::leaf(hex(address));
  node.value.type = instance.className;
  node.value.object = instance.object;
  if (instance.type) {
    std::vector<Slot> variables = cxx::membersOf(*instance.type, Place::at(address));
    std::erase_if(variables, [&](const Slot &slot) { return slot.place.address() == address; });
    node.setChildren(Shape::Fields, std::move(variables));
  } else {
    node.value.unavailable = "its class has no debug information. Build it with -g";
  }
  node.identity = {address, instance.type};
  node.explain = [=](Sketch &sketch) {
    sketch.region(instance.className, address, *instance.object.size);
    sketch.word(Place::at(address), "isa", instance.className);
  };
  return node;
}

} // namespace closure::blocks
