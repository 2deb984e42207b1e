#include "swift/classes.h"

#include "swift/context.h"
#include "swift/key_paths.h"
#include "swift/runtime.h"
#include "swift/tasks.h"
#include "swift/types.h"

namespace closure::swift {
namespace {

void addOwnFields(Runtime &runtime, const SwiftType &type, Address metadata, ClassLayout &layout) {
  const Nominal &nominal = *type.id.nominal;
  auto constant = [&](uint64_t offset) {
    return runtime.program.constant<uint32_t>(nominal.descriptor + offset);
  };
  uint32_t count = constant(descriptor::classFieldCount);
  if (count == 0)
    return;
  uint64_t word = constant(descriptor::classFieldOffsets) +
                  (nominal.hasResilientSuperclass() ? firstMemberWord(runtime, nominal) : 0);
  std::vector<FieldRecord> records = runtime.reflection.fieldsOf(nominal);
  if (records.size() != count)
    fail("the fields of {0} are not all recorded", type.name());
  Bindings bindings = bindingsOf(type);
  for (FieldRecord &record : records) {
    auto &list = record.name.starts_with("$") ? layout.internals : layout.fields;
    list.push_back({std::move(record.name), recordedType(runtime, record.type, bindings),
                    runtime.memory.word(metadata + (word++ * wordSize))});
  }
}

ClassLayout readClassLayout(Runtime &runtime, Address metadata) {
  constexpr size_t maxAncestors = 256;
  ClassLayout layout;
  for (Address next = metadata; next != 0;
       next = runtime.memory.read<ClassMetadata>(next).superclass) {
    TypeRef type = typeOfMetadata(runtime, next);
    if (!type->is(SwiftType::Kind::Class) || !type->id.nominal ||
        layout.lineage.size() == maxAncestors)
      fail("the class metadata at {0} is damaged", hex(metadata));
    layout.lineage.push_back(type);
  }
  for (TypeRef type : llvm::reverse(layout.lineage)) {
    try {
      addOwnFields(runtime, *type, metadata, layout);
    } catch (const Error &error) {
      layout.missing = error.what();
    }
  }
  return layout;
}

Node openInstance(Runtime &runtime, const HeapObject &instance) {
  const ClassLayout &layout = classLayoutOf(runtime, *instance.object.metadata);
  Place start = Place::at(instance.object.address);
  Node node = fieldsNode(layout.fields, start);
  node.value.unavailable = layout.fields.empty() ? layout.missing : "";
  node.value.truncated = !layout.missing.empty();
  node.value.dynamicType = instance.metadata->type->name();
  node.explain = [&layout, start, instance](Sketch &sketch) {
    explainObject(sketch, instance.object, instance.metadata->type->name());
    for (const Field &internal : layout.internals)
      if (const Layout *known = internal.type->knownLayout())
        sketch.part(start + *internal.offset, known->size, internal.name, "the runtime's own");
  };
  return node;
}

} // namespace

TypeRef ClassLayout::ancestor(const Nominal *nominal) const {
  auto found = llvm::find_if(lineage, [&](TypeRef type) { return type->id.nominal == nominal; });
  return found == lineage.end() ? nullptr : *found;
}

uint64_t firstMemberWord(Runtime &runtime, const Nominal &nominal) {
  if (nominal.hasResilientSuperclass())
    return runtime.memory.word(
               runtime.descriptors.relative(nominal.descriptor + descriptor::classBounds)) /
           wordSize;
  return runtime.program.constant<uint32_t>(nominal.descriptor + descriptor::classPositiveWords) -
         runtime.program.constant<uint32_t>(nominal.descriptor + descriptor::classImmediateMembers);
}

const ClassLayout &classLayoutOf(Runtime &runtime, Address metadata) {
  return cached(runtime.classLayouts, metadata, [&] { return readClassLayout(runtime, metadata); });
}

Node openObject(Runtime &runtime, const HeapObject &heapObject) {
  const Object &object = heapObject.object;
  Node node;
  if (heapObject.metadata->isClass())
    node = openInstance(runtime, heapObject);
  else if (heapObject.metadata->isContextOrBox())
    node = openLoneContext(runtime, heapObject);
  else if (heapObject.metadata->kind == MetadataKind::Task)
    node = openTask(runtime, object.address);
  if (!node.explain)
    node.explain = [object](Sketch &sketch) { explainObject(sketch, object, object.kind); };
  node.value.head = hex(object.address) + (node.value.head.empty() ? "" : " " + node.value.head);
  if (!node.value.object)
    node.value.object = object;
  node.identity = {object.address, nullptr};
  if (std::optional<std::string> path = spellKeyPath(runtime, heapObject)) {
    node.value.head = *path;
    node.expands = false;
  }
  return node;
}

} // namespace closure::swift
